package catalog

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

type discovery struct {
	shards  []foundShard
	tensors []*TensorFile
	// unread says why files and folders that may hold data were passed over.
	unread []error
}

// discover probes all that the sources match. It goes on past a faulty source.
func discover(snapshot *storage.Snapshot, options *Options) (found discovery, err error) {
	var shared sync.Map
	for i := range options.Sources {
		source := &options.Sources[i]
		match, matchErr := source.match(snapshot)
		if matchErr != nil {
			err = errors.Join(err, matchErr)
			continue
		}
		more := probeAll(match, source, options.Only, &shared)
		if len(more.shards)+len(more.tensors) == 0 && (!options.Watch || match.Glob) {
			err = errors.Join(err, fmt.Errorf("%s: no %s files found", source.Path, cmp.Or(options.Only, Datasets)))
		}
		found.shards, found.tensors = append(found.shards, more.shards...), append(found.tensors, more.tensors...)
		found.unread = append(found.unread, more.unread...)
		for _, folder := range match.Unlisted {
			if source.Name == "" {
				found.unread = append(found.unread, folder.Check())
				continue
			}
			// The user's dataset lacks whatever is in there, so it must not pass for whole.
			member := format.Member{Header: &format.Header{Files: []*storage.File{folder}}, Path: folder.Name(), Err: folder.Check()}
			found.shards = append(found.shards, foundShard{Member: member, source: source})
		}
	}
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

func probeAll(match storage.Match, source *Source, only Kind, shared *sync.Map) discovery {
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
	return discovery{
		shards:  slices.DeleteFunc(shards, func(shard foundShard) bool { return shard.Header == nil }),
		tensors: slices.DeleteFunc(tensors, func(f *TensorFile) bool { return f == nil }),
		unread:  slices.DeleteFunc(unread, func(err error) bool { return err == nil }),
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
