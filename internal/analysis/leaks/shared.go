package leaks

import "slices"

// sharedWording marks an n-gram that is an instruction or a template, and so no sign of a leak.
const sharedWording = -1

// manyItems is how many of a set's items must have a wording for it to be an instruction or a template.
func manyItems(total int64) int32 { return int32(min(max(total/4, 3), 10)) }

// leaveOutShared makes the shared n-grams count for nothing, and fills the filter with the rest.
func (x *index) leaveOutShared(shared map[uint64]bool, many int32) {
	for _, s := range x.slots {
		if s.forms >= many {
			shared[s.hash] = true
		}
	}
	x.filter = newBloomFilter(len(x.hashes))
	for _, p := range x.parts {
		for i, hash := range x.hashes[p.first:p.end] {
			if len(shared) == 0 || !shared[hash] {
				x.filter.add(hash)
				continue
			}
			if x.firsts[int(p.first)+i] = sharedWording; p.own == nil {
				p.own = slices.Repeat([]bool{true}, p.ownWords)
			}
			for k := i; k < i+x.NGram; k++ {
				if p.own[k] {
					p.own[k] = false
					p.ownWords--
				}
			}
		}
	}
	x.hashes = nil
}

// doubtfulParts counts the texts that are left out whole, though under half of the items have them.
// Nothing tells one task's instruction, or a stock reply, from a question that comes with many answers.
func (x *index) doubtfulParts() (n int64) {
	holders := map[uint64]int{}
	for _, p := range x.parts {
		if !x.judges(p) {
			holders[p.identity]++
		}
	}
	for _, count := range holders {
		if count > 1 && 2*count < len(x.formParts) {
			n++
		}
	}
	return n
}
