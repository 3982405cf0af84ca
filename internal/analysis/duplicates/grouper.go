package duplicates

import (
	"math/bits"
	"slices"
)

// A grouper sorts entries into sets by their hashes. Its memory is reused.
type grouper struct {
	// Both hold an entry's place plus one: slots that of each set's first, next that of another of the same set.
	slots, next []int32
	heads       []int32
	samples     []int64
}

// group calls visit with each set of at least one or two entries, and its samples in order.
func (g *grouper) group(entries []entry, atLeast int, visit func(entry, []int64)) {
	size := 4 << bits.Len(uint(len(entries))) // A sparse table makes the branch on an empty slot predictable.
	g.slots, g.next = append(g.slots[:0], make([]int32, size)...), append(g.next[:0], make([]int32, len(entries))...)
	slots, next, heads := g.slots, g.next, g.heads[:0]
	for i, e := range entries {
		for slot := int(e.hi) & (size - 1); ; slot = (slot + 1) & (size - 1) {
			head := slots[slot] - 1
			if head < 0 {
				if slots[slot] = int32(i) + 1; atLeast == 1 {
					heads = append(heads, int32(i))
				}
				break
			}
			if entries[head].hash == e.hash {
				if next[head] == 0 && atLeast == 2 {
					heads = append(heads, head)
				}
				next[i], next[head] = next[head], int32(i)+1
				break
			}
		}
	}
	for _, head := range heads {
		g.samples = g.samples[:0]
		for i := head; i >= 0; i = next[i] - 1 {
			g.samples = append(g.samples, entries[i].sample)
		}
		slices.Sort(g.samples)
		visit(entries[head], g.samples)
	}
	g.heads = heads
}
