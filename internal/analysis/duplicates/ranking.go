package duplicates

import (
	"cmp"
	"slices"
)

// A ranking keeps the largest groups that it is shown.
type ranking struct {
	groups []Group
	seen   int64
	// full says that the first maxGroups are sorted, so a group has to beat the last of them.
	full bool
}

func largestFirst(a, b Group) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Samples[0], b.Samples[0]))
}

// add copies the group if it keeps it.
func (r *ranking) add(g Group) {
	r.seen++
	if r.full && largestFirst(g, r.groups[maxGroups-1]) > 0 {
		return
	}
	r.groups = append(r.groups, Group{g.Count, slices.Clone(g.Samples)})
	if len(r.groups) == 2*maxGroups {
		r.cut()
	}
}

func (r *ranking) cut() {
	slices.SortFunc(r.groups, largestFirst)
	r.groups, r.full = r.groups[:min(len(r.groups), maxGroups)], len(r.groups) >= maxGroups
}

// A Pair is a sample, and the first that equals it: in its own dataset, or in another.
type Pair struct{ Sample, Other int64 }

// firstPairs keeps the maxListed pairs with the lowest samples, in order.
type firstPairs []Pair

func (list *firstPairs) add(pair Pair) {
	at, _ := slices.BinarySearchFunc(*list, pair, func(a, b Pair) int { return cmp.Compare(a.Sample, b.Sample) })
	if at < maxListed {
		*list = slices.Insert((*list)[:min(len(*list), maxListed-1)], at, pair)
	}
}

// wants reports whether a pair of this sample would be kept.
func (list firstPairs) wants(sample int64) bool {
	return len(list) < maxListed || sample < list[maxListed-1].Sample
}

func mergePairs(lists []firstPairs) (all firstPairs) {
	for _, pair := range slices.Concat(lists...) {
		all.add(pair)
	}
	return all
}
