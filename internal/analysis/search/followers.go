package search

import (
	"cmp"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

const (
	// denseIDs is the least number of ids that are counted in an array.
	denseIDs = 1 << 18
	// maxStrays bounds the distinct ids beyond that array and the vocabulary. Past
	// it the data is noise, and none of them is listed.
	maxStrays = 1 << 16
)

// followers counts the tokens that come right after matches.
type followers struct {
	dense []int64
	// seen lists the ids that dense has counts for.
	seen          []int32
	strays        map[int64]int64
	tooManyStrays bool
}

func (s *Search) newFollowers() *followers {
	size := denseIDs
	if v := s.data.Vocabulary; v != nil {
		size = max(size, v.Size())
	}
	return &followers{dense: make([]int64, size), strays: map[int64]int64{}}
}

func (f *followers) add(id, count int64) {
	switch {
	case uint64(id) < uint64(len(f.dense)):
		if f.dense[id] == 0 {
			f.seen = append(f.seen, int32(id))
		}
		f.dense[id] += count
	case !f.tooManyStrays:
		f.strays[id] += count
		f.tooManyStrays = len(f.strays) > maxStrays
	}
}

// addAfter counts the token after each ending, and returns the number of matches.
func (f *followers) addAfter(b *dataset.Block, endings []ending) (matches int64) {
	ids, dense := b.IDs, f.dense
	for _, e := range endings {
		matches += int64(e.count)
		if id := int(ids[e.at+1]); uint(id) < uint(len(dense)) && dense[id] != 0 {
			dense[id] += int64(e.count)
		} else {
			f.add(b.Exact(int(e.at+1)), int64(e.count))
		}
	}
	return matches
}

// followerList is the sparse form of followers.
type followerList struct {
	counts        []analysis.TokenCount
	tooManyStrays bool
}

func (f *followers) merge(list followerList) {
	f.tooManyStrays = f.tooManyStrays || list.tooManyStrays
	for _, c := range list.counts {
		f.add(c.ID, c.Count)
	}
}

// drain returns the counts, in no order, and starts over.
func (f *followers) drain() followerList {
	list := followerList{make([]analysis.TokenCount, 0, len(f.seen)), f.tooManyStrays}
	for _, id := range f.seen {
		list.counts = append(list.counts, analysis.TokenCount{ID: int64(id), Count: f.dense[id]})
		f.dense[id] = 0
	}
	if !f.tooManyStrays {
		for id, count := range f.strays {
			list.counts = append(list.counts, analysis.TokenCount{ID: id, Count: count})
		}
	}
	clear(f.strays)
	f.seen, f.tooManyStrays = f.seen[:0], false
	return list
}

func (l followerList) commonest(n int) []analysis.TokenCount {
	slices.SortFunc(l.counts, func(a, b analysis.TokenCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.ID, b.ID))
	})
	return slices.Clone(l.counts[:min(n, len(l.counts))])
}
