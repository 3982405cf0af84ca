// Package formattest opens files through a probe, for the formats' tests.
package formattest

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// Defaults returns the settings of a user who gave no flag and has no tokenizer.
func Defaults() format.Settings {
	return format.Settings{Separator: vocab.None, BOS: vocab.None, EOS: vocab.None, Pad: vocab.None, Column: "input_ids"}
}

// Open opens files as the shards of one dataset. It returns the error of a
// probe, the plan or a failed shard. Each layout has been through the cache's
// encoding. Of preference pairs it returns the chosen side.
func Open(tb testing.TB, probe format.Probe, settings format.Settings, files ...*storage.File) (*dataset.Dataset, error) {
	tb.Helper()
	var members []format.Member
	var shared sync.Map
	for _, file := range files {
		head, err := file.Head(format.HeadSize)
		if err != nil {
			return nil, err
		}
		header, err := probe(&format.Candidate{File: file, Head: head, Named: true, Shared: &shared})
		if err != nil {
			return nil, err
		} else if header == nil {
			return nil, fmt.Errorf("%s is of another format", file.Name())
		}
		member := format.Member{Header: header, Path: file.Name()}
		if table, ok := header.Reader.(format.TableReader); ok {
			if sides, err := table.Sides(settings.Column); err == nil {
				member.Side = sides[0]
			}
		}
		members = append(members, member)
	}
	opener := format.Opener{Settings: settings}
	plan, err := opener.Plan(tb.Context(), members)
	if err != nil {
		return nil, err
	}
	shards, err := opener.Open(tb.Context(), members, plan)
	if err != nil {
		return nil, err
	}
	for i, shard := range shards {
		if shard.Failed {
			if strings.HasPrefix(shard.Problem, "unexpected failure") {
				tb.Errorf("%s: %s", shard.Path, shard.Problem)
			}
			return nil, fmt.Errorf("%s: %s", shard.Path, shard.Problem)
		}
		if shard.Layout, err = dataset.LoadLayout(shard.Sections()); err == nil {
			shard.Columns, err = members[i].Reader.Columns(shard.Layout)
		}
		if err != nil {
			tb.Fatalf("%s does not survive the cache: %v", shard.Path, err)
		}
	}
	return dataset.New(shards, datasettest.NoTokenizer), nil
}
