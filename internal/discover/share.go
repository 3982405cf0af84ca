package discover

import (
	"cmp"
	"slices"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// A Share is the Part-th of Of shares of all shards, counting from 0.
type Share struct{ Part, Of int }

// Others returns the shards of the other shares. From the largest down, each
// goes to the share with the fewest bytes so far, so that processes which see
// the same files agree without talking.
func (s Share) Others(groups []*Group) map[*format.Header]bool {
	if s.Of <= 1 {
		return nil
	}
	var shards []*format.Header
	for _, g := range groups {
		for _, m := range g.Members {
			shards = append(shards, m.Header)
		}
	}
	size := func(h *format.Header) int64 { return storage.TotalSize(h.Files) }
	slices.SortStableFunc(shards, func(a, b *format.Header) int { return cmp.Compare(size(b), size(a)) })
	others, loads := map[*format.Header]bool{}, make([]int64, min(s.Of, len(shards)))
	for _, shard := range shards {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += size(shard)
		others[shard] = lightest != s.Part
	}
	return others
}
