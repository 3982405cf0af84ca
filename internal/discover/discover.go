// Package discover turns the paths that a user gives into named groups of
// shards, and into tensor files. It reads headers and schemas only.
package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"laltweb/internal/format/streaming"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

// probesAtOnce hides the latency of a network filesystem or a bucket.
const probesAtOnce = 64

// A Kind is what a file is opened as.
type Kind string

// The kinds.
const (
	Datasets Kind = "token"
	Tensors  Kind = "tensor"
)

// A Search says where to look, and for what.
type Search struct {
	Sources []Source
	// Only, if set, passes over files of the other kind.
	Only Kind
	// AllowEmpty accepts a folder that has no data yet.
	AllowEmpty bool
	// Column is the user's column of ids, and Columns overrides it by dataset.
	Column  string
	Columns map[string]string
}

// Found is the outcome of a search.
type Found struct {
	Groups  []*Group
	Tensors []*TensorFile
	// PassedOver are the data files that are in no dataset, in order.
	PassedOver []PassedOver
	// Unread says why files and folders that may hold data could not be looked at.
	Unread []error
}

// A searcher is one run of a [Search].
type searcher struct {
	Search
	// shared is for [format.PerFolder].
	shared sync.Map

	mu     sync.Mutex
	found  Found
	shards []*foundShard
	// unrelated are the files that are no data, and that probably never will be.
	unrelated []unrelatedFile
}

// Run probes all that the sources match. It goes on past a faulty source.
func (s Search) Run(snapshot *storage.Snapshot) (Found, error) {
	r := &searcher{Search: s}
	var failures []error
	var mustYield []*Source
	for i := range s.Sources {
		source := &s.Sources[i]
		match, err := source.match(snapshot)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		if r.probeAll(source, match); !s.AllowEmpty || match.Glob {
			mustYield = append(mustYield, source)
		}
	}
	r.group()
	r.watchNewestUnrelated()
	r.settlePassedOver()
	for _, source := range mustYield {
		failures = append(failures, r.checkYields(source))
	}
	// The result is kept for as long as nothing changes, and need not hold every unrelated file.
	for i := range r.found.PassedOver {
		r.found.PassedOver[i].file = nil
	}
	snapshot.ForgetUnwatched()
	return r.found, errors.Join(failures...)
}

// group makes datasets of the shards, and passes over the tables that have no ids.
func (r *searcher) group() {
	groups := groupShards(r.shards)
	reasons := make([]error, len(groups))
	inParallel(len(groups), func(i int) { reasons[i] = r.findSides(groups[i]) })
	var kept []*Group
	for i, g := range groups {
		if reasons[i] == nil {
			kept = append(kept, g)
		}
		for _, shard := range g.shards {
			r.keepOrPassOver(shard, reasons[i])
		}
	}
	for _, g := range mergeNamed(kept) {
		r.found.Groups = append(r.found.Groups, g.bySide()...)
	}
}

// checkYields returns an error if nothing that a source matches opens.
func (r *searcher) checkYields(source *Source) error {
	var passed []PassedOver
	isPassed := map[*storage.File]bool{}
	for _, p := range r.found.PassedOver {
		if isPassed[p.file] = true; p.source == source {
			passed = append(passed, p)
		}
	}
	if slices.ContainsFunc(r.shards, func(shard *foundShard) bool { return shard.source == source && !isPassed[shard.Files[0]] }) ||
		slices.ContainsFunc(r.found.Tensors, func(f *TensorFile) bool { return f.source == source }) {
		return nil
	}
	err := fmt.Errorf("%s: no %s files found", source.Path, cmp.Or(r.Only, Datasets))
	if len(passed) > 0 {
		err = fmt.Errorf("%w; %d passed over, such as %s: %s", err, len(passed), passed[0].Path, passed[0].Reason)
	}
	return err
}

func (s *Source) match(snapshot *storage.Snapshot) (storage.Match, error) {
	if s.Files != nil {
		root := snapshot.Mount(s.Path, s.Files)
		return root.Match(), root.Err()
	}
	match, err := snapshot.Match(s.Path)
	if errors.Is(err, fs.ErrNotExist) || match.Glob && match.Entries == nil {
		// Megatron's own --data-path names a pair by its prefix.
		if pair, err := snapshot.Match(s.Path + ".idx"); err == nil && pair.Named != nil {
			return pair, nil
		}
	}
	if match.Named != nil && streaming.IsManifest(match.Named.Name()) {
		return match.Root.Match(), match.Root.Err()
	}
	return match, err
}

// inParallel calls task for each i below n.
func inParallel(n int, task func(i int)) {
	_ = pool.Each(context.Background(), n, probesAtOnce, func(_ context.Context, _, i int) error {
		task(i)
		return nil
	})
}
