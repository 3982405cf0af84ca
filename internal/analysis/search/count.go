package search

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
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

// Count finds every match. Shards that the cache has a count for are not read.
func (s *Search) Count(ctx context.Context, cache *storage.Cache, progress *dataset.Progress) (*Result, error) {
	result, next := s.newResult(), s.newFollowers()
	var mu sync.Mutex
	finish := func(shard int, found summary) {
		mu.Lock()
		defer mu.Unlock()
		result.stretches[shard] = found.stretches
		result.Matches += found.matches
		result.Samples += found.samples
		next.merge(found.followers)
	}
	cacheOf := func(shard *dataset.Shard) (*storage.Cache, string) {
		if shard.Samples().Tokens() < minCachedTokens {
			return nil, ""
		}
		return cache, "search " + shard.Key + " " + s.key
	}

	cached := make([]bool, len(s.data.Shards))
	err := pool.Parallel(ctx, len(cached), func(_, shard int) error {
		cache, key := cacheOf(s.data.Shards[shard])
		sections, _ := cache.Get(key)
		var found summary
		if found, cached[shard] = loadSummary(sections); cached[shard] {
			finish(shard, found)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	tasks, finders := s.plan(cached, progress), s.newFinders(progress)
	err = pool.Parallel(ctx, len(tasks), func(worker, i int) error {
		t := tasks[i]
		found, err := finders[worker].summarise(ctx, s, t.Part, math.MaxInt64)
		if err != nil {
			return err
		}
		if whole, done := t.merger.add(s, t.number, found); done {
			cache, key := cacheOf(t.Shard)
			cache.Put(key, whole.sections()...)
			finish(t.merger.shard, whole)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	result.NextTokens = next.drain().commonest(listedFollowers)
	return result, nil
}

// First stops once it has found the first n matches. Its result has no
// figures but Matches, which is exact only if it is less than n.
func (s *Search) First(ctx context.Context, n int64, progress *dataset.Progress) (*Result, error) {
	tasks, finders := s.plan(make([]bool, len(s.data.Shards)), progress), s.newFinders(progress)
	stretches, result := make([][]stretch, len(tasks)), s.newResult()
	var mu sync.Mutex
	var furthest int
	var needed atomic.Int64 // the number of tasks that hold enough
	needed.Store(int64(len(tasks)))
	err := pool.Parallel(ctx, len(tasks), func(worker, i int) error {
		if int64(i) >= needed.Load() {
			return nil
		}
		found, err := finders[worker].summarise(ctx, s, tasks[i].Part, n)
		mu.Lock()
		defer mu.Unlock()
		stretches[i], furthest = found.stretches, max(furthest, i)
		result.Matches += found.matches
		if result.Matches >= n {
			needed.Store(min(needed.Load(), int64(furthest+1)))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, t := range tasks {
		result.stretches[t.merger.shard] = append(result.stretches[t.merger.shard], stretches[i]...)
	}
	return result, nil
}

// A task is one part to search, with its number in its shard.
type task struct {
	dataset.Part
	number int
	merger *merger
}

func (s *Search) plan(skip []bool, progress *dataset.Progress) (tasks []task) {
	for number, shard := range s.data.Shards {
		if skip[number] {
			continue
		}
		parts := shard.Parts()
		m := &merger{shard: number, remaining: len(parts), stretches: make([][]stretch, len(parts))}
		for i, part := range parts {
			tasks = append(tasks, task{part, i, m})
			progress.Expect(part.Tokens)
		}
	}
	return tasks
}

func (f *finder) summarise(ctx context.Context, s *Search, part dataset.Part, enough int64) (summary, error) {
	if f.followers == nil {
		f.followers = s.newFollowers()
	}
	c := counter{followers: f.followers, enough: enough}
	err := f.find(ctx, part, c.visit)
	c.summary.followers = f.followers.drain()
	return c.summary, err
}
