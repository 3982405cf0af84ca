package search

import (
	"cmp"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

const (
	// denseIDs is the least number of ids that are counted in an array.
	denseIDs = traitSlots
	// maxSparse bounds the distinct ids that lie beyond both that array and the
	// vocabulary. Data with more is noise, and none of those ids is listed.
	maxSparse = 1 << 16
)

// followers counts the tokens that come right after matches.
type followers struct {
	dense []int64
	// seen lists the ids that dense has counts for, unless unlisted is set.
	seen          []int32
	unlisted      bool
	sparse        map[int64]int64
	tooManySparse bool
}

func (s *Search) newFollowers() *followers {
	size := denseIDs
	if v := s.data.Vocabulary; v != nil {
		size = max(size, v.Size())
	}
	return &followers{dense: make([]int64, size), sparse: map[int64]int64{}}
}

func (f *followers) add(id, count int64) {
	switch {
	case uint64(id) < uint64(len(f.dense)):
		if f.dense[id] == 0 {
			f.seen = append(f.seen, int32(id))
		}
		f.dense[id] += count
	case !f.tooManySparse:
		f.sparse[id] += count
		f.tooManySparse = len(f.sparse) > maxSparse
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

// A followerList is what followers has counted, as a list.
type followerList struct {
	counts        []analysis.TokenCount
	tooManySparse bool
}

func (f *followers) merge(list followerList) {
	f.tooManySparse = f.tooManySparse || list.tooManySparse
	for _, c := range list.counts {
		f.add(c.ID, c.Count)
	}
}

// drain returns the counts, in no order, and starts over.
func (f *followers) drain() followerList {
	if f.unlisted {
		f.seen, f.unlisted = f.seen[:0], false
		for id, count := range f.dense {
			if count != 0 {
				f.seen = append(f.seen, int32(id))
			}
		}
	}
	list := followerList{make([]analysis.TokenCount, 0, len(f.seen)), f.tooManySparse}
	for _, id := range f.seen {
		list.counts = append(list.counts, analysis.TokenCount{ID: int64(id), Count: f.dense[id]})
		f.dense[id] = 0
	}
	if !f.tooManySparse {
		for id, count := range f.sparse {
			list.counts = append(list.counts, analysis.TokenCount{ID: id, Count: count})
		}
	}
	clear(f.sparse)
	f.seen, f.tooManySparse = f.seen[:0], false
	return list
}

func (l followerList) commonest(n int) []analysis.TokenCount {
	slices.SortFunc(l.counts, func(a, b analysis.TokenCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.ID, b.ID))
	})
	return slices.Clone(l.counts[:min(n, len(l.counts))])
}
