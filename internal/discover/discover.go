// Package discover turns the paths that a user gives into named groups of
// shards, and into tensor files. It reads headers only.
package discover

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/format"
	"laltweb/internal/format/arrow"
	"laltweb/internal/format/safetensors"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// probesAtOnce hides the latency of a network filesystem or a bucket.
const probesAtOnce = 64

// neverData are the extensions that a search passes over unopened, so that a
// growing log beside the data is not taken for a change.
var neverData = []string{
	".txt", ".md", ".log", ".out", ".err", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".html",
	".py", ".pyc", ".ipynb", ".sh", ".go", ".c", ".h", ".js", ".png", ".jpg", ".pdf", ".lock", ".tmp", ".laltweb",
}

// usuallyData are the extensions of files that count as a failed dataset when
// they cannot be read. Any other may well be a sidecar, or somebody's notes.
var usuallyData = []string{".bin", ".lalt", ".ds", ".npy", ".arrow", ".parquet"}

// A foundShard is a recognised file and how it was reached.
type foundShard struct {
	format.Member
	source *Source
	// named is set when the user named this very file.
	named bool
	// headerless is set when only the last probe took it.
	headerless bool
}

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
}

// Found is the outcome of a search.
type Found struct {
	Groups  []*Group
	Tensors []*TensorFile
	// Unread says why files and folders that may hold data were passed over.
	Unread []error

	shards []foundShard
}

// Run probes all that the sources match. It goes on past a faulty source.
func (s Search) Run(snapshot *storage.Snapshot) (found Found, err error) {
	var shared sync.Map
	for i := range s.Sources {
		source := &s.Sources[i]
		match, matchErr := source.match(snapshot)
		if matchErr != nil {
			err = errors.Join(err, matchErr)
			continue
		}
		more := probeAll(match, source, s.Only, &shared)
		if len(more.shards)+len(more.Tensors) == 0 && (!s.AllowEmpty || match.Glob) {
			err = errors.Join(err, fmt.Errorf("%s: no %s files found", source.Path, cmp.Or(s.Only, Datasets)))
		}
		found.shards, found.Tensors = append(found.shards, more.shards...), append(found.Tensors, more.Tensors...)
		found.Unread = append(found.Unread, more.Unread...)
		for _, folder := range match.Unlisted {
			if source.Name == "" {
				found.Unread = append(found.Unread, folder.Check())
				continue
			}
			// The user's dataset lacks whatever is in there, so it must not pass for whole.
			member := format.Member{Header: &format.Header{Files: []*storage.File{folder}}, Path: folder.Name(), Err: folder.Check()}
			found.shards = append(found.shards, foundShard{Member: member, source: source})
		}
	}
	found.Groups = groupShards(found.shards)
	return found, err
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
	return match, err
}

func probeAll(match storage.Match, source *Source, only Kind, shared *sync.Map) Found {
	n := len(match.Entries)
	shards, tensors, unread := make([]foundShard, n), make([]*TensorFile, n), make([]error, n)
	var group errgroup.Group
	group.SetLimit(probesAtOnce)
	for i, entry := range match.Entries {
		extension := strings.ToLower(filepath.Ext(entry.Name))
		if match.Named == nil && slices.Contains(neverData, extension) && !arrow.IsManifest(entry.Name) && !safetensors.IsIndex(entry.Name) {
			continue
		}
		group.Go(func() error {
			candidate := &format.Candidate{File: match.Named, Named: match.Named != nil, Shared: shared}
			if !candidate.Named {
				candidate.File = entry.Folder.File(entry.Name)
			}
			shard := probe(candidate)
			if only != Datasets {
				tensors[i] = probeTensors(candidate.File, candidate.Head, source)
			}
			if _, notData := errors.AsType[format.NotData](shard.Err); notData && tensors[i] != nil || only == Tensors {
				return nil
			}
			if storage.IsReadError(shard.Err) && !candidate.Named && !slices.Contains(usuallyData, extension) {
				unread[i] = shard.Err
			} else if shard.Header != nil {
				shard.source, shard.named = source, candidate.Named
				shard.Path = strings.TrimLeft(filepath.ToSlash(strings.TrimPrefix(shard.Files[0].Path(), match.Root.Path())), "/")
				shards[i] = shard
			}
			return nil
		})
	}
	_ = group.Wait()
	return Found{
		shards:  slices.DeleteFunc(shards, func(shard foundShard) bool { return shard.Header == nil }),
		Tensors: slices.DeleteFunc(tensors, func(f *TensorFile) bool { return f == nil }),
		Unread:  slices.DeleteFunc(unread, func(err error) bool { return err == nil }),
	}
}

// probe returns a shard without a header for a file that is to be passed over.
func probe(c *format.Candidate) (shard foundShard) {
	err := pool.Recover(func() (err error) {
		if c.Head, err = c.File.Head(format.HeadSize); err != nil {
			return err
		}
		if vocab.IsTokenizerFile(c.File) {
			return format.NotData("a tokenizer (give it to --tokenizer)")
		}
		for i, probe := range probes {
			if shard.Header, err = probe(c); shard.Header != nil || err != nil {
				shard.headerless = i == len(probes)-1
				return err
			}
		}
		return format.NotData("in no format that laltweb knows")
	})
	if _, known := errors.AsType[format.NotData](err); known && !c.Named {
		return foundShard{}
	} else if err != nil {
		shard.Member = format.Member{Header: &format.Header{Files: []*storage.File{c.File}}, Err: err}
	}
	return shard
}
