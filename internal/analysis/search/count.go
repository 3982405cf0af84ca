package search

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"laltweb/internal/analysis"
	"laltweb/internal/budget"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/scan"
	"laltweb/internal/storage"
)

const (
	// listedFollowers is the length of [Result.NextTokens].
	listedFollowers = 20
	// minCachedTokens keeps each query from leaving an entry for every shard
	// that is searched as fast as the entry is written.
	minCachedTokens = 1 << 20
)

// A Result counts the matches of a search, and knows where to find them again.
type Result struct {
	// Matches counts occurrences, and Samples those that hold any.
	Matches, Samples int64
	// NextTokens are the commonest tokens right after a match, commonest first.
	NextTokens []analysis.TokenCount

	search *Search
	// stretches has each shard's, in order.
	stretches [][]stretch
}

// Size returns the bytes of memory that the result holds.
func (r *Result) Size() int64 {
	size := r.search.pattern.size()
	for _, stretches := range r.stretches {
		size += 24 * int64(1+len(stretches))
	}
	return size
}

func (s *Search) newResult() *Result {
	return &Result{search: s, stretches: make([][]stretch, len(s.data.Shards))}
}

func (r *Result) add(shard int, found summary) {
	r.stretches[shard] = append(r.stretches[shard], found.stretches...)
	r.Matches += found.matches
	r.Samples += found.samples
}

// Count finds every match. Shards that the cache has a count for are not read.
func (s *Search) Count(ctx context.Context, cache *storage.Cache, progress *dataset.Progress) (*Result, error) {
	release, err := s.reserve(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	result, next := s.newResult(), s.newFollowers()
	var merging sync.Mutex
	sum := sync.OnceValue(s.newFollowers)
	counting := scan.Analysis[summary]{
		Options: s.options(progress),
		Store: scan.Store[summary]{
			Cache: cache, Key: "search " + s.key, MinTokens: minCachedTokens, Encode: summary.sections, Decode: loadSummary,
		},
		NewVisitor: func() scan.Visitor[summary] { return s.newSummarizer(math.MaxInt64, nil) },
		Merge: func(whole *summary, part summary) {
			merging.Lock()
			defer merging.Unlock()
			whole.merge(part, sum())
		},
	}
	err = counting.ByShard(ctx, s.data, func(shard int, found summary) {
		result.add(shard, found)
		next.merge(found.followers)
	})
	if err != nil {
		return nil, err
	}
	result.NextTokens = next.drain().commonest(listedFollowers)
	return result, nil
}

// First stops once it has found the first n matches. Its result has no
// NextTokens, and its counts are exact only if Matches is less than n.
func (s *Search) First(ctx context.Context, n int64, progress *dataset.Progress) (*Result, error) {
	parts := scan.Parts(s.data)
	stretches := make([][]stretch, len(parts))
	var matches atomic.Int64
	err := s.walk(ctx, parts, progress, func() func(*scan.Task) error {
		summarize := s.newSummarizer(n, nil)
		return func(task *scan.Task) error {
			found, err := summarize(task)
			stretches[task.Index] = found.stretches
			if matches.Add(found.matches) >= n && err == nil {
				return scan.ErrStop
			}
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	result := s.newResult()
	for i, part := range parts {
		result.add(part.ShardIndex, summary{stretches: stretches[i]})
	}
	result.Matches = matches.Load()
	return result, nil
}

// Select returns the samples that hold a match.
func (s *Search) Select(ctx context.Context, progress *dataset.Progress) (*dataset.Selection, error) {
	selected := dataset.NewSelection(s.data.Len())
	return selected, s.walk(ctx, scan.Parts(s.data), progress, func() func(*scan.Task) error {
		summarize := s.newSummarizer(math.MaxInt64, selected)
		return func(task *scan.Task) error {
			_, err := summarize(task)
			return err
		}
	})
}

// newSummarizer returns a visitor that counts a part's matches until it has
// enough. It adds their samples to selected, unless that is nil.
func (s *Search) newSummarizer(enough int64, selected *dataset.Selection) scan.Visitor[summary] {
	m, next := s.pattern.newMatcher(), s.newFollowers()
	return func(task *scan.Task) (summary, error) {
		c := counter{followers: next, selected: selected, base: task.Base}
		err := readWhile(task, func(b *dataset.Block) bool {
			m.count(b, &c)
			return c.matches < enough
		})
		c.summary.followers = next.drain()
		return c.summary, err
	}
}

// readWhile calls visit with each block of the part, until it returns false.
func readWhile(task *scan.Task, visit func(*dataset.Block) bool) error {
	err := task.Blocks(func(b *dataset.Block) error {
		if !visit(b) {
			return scan.ErrStop
		}
		return nil
	})
	if errors.Is(err, scan.ErrStop) {
		return nil
	}
	return err
}

// walk is [scan.Walk] within the memory budget.
func (s *Search) walk(ctx context.Context, parts []scan.Part, progress *dataset.Progress, newVisitor func() func(*scan.Task) error) error {
	release, err := s.reserve(ctx)
	if err != nil {
		return err
	}
	defer release()
	return scan.Walk(ctx, parts, s.options(progress), newVisitor)
}

func (s *Search) reserve(ctx context.Context) (release func(), err error) {
	if s.matcherBytes == 0 {
		return func() {}, nil // It need not queue behind the analyses that do wait for memory.
	}
	return budget.Analyses.Reserve(ctx, s.matcherBytes*int64(pool.Workers()))
}

func (s *Search) options(progress *dataset.Progress) scan.Options {
	return scan.Options{Progress: progress, BlockTokens: s.blockTokens}
}
