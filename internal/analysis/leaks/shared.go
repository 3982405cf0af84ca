package leaks

import "slices"

// sharedWording marks an n-gram that is an instruction or a template, and so no sign of a leak.
const sharedWording = -1

// manyItems is how many of a set's items must have a wording for it to be an instruction or a template.
func manyItems(total int64) int32 { return int32(min(max(total/4, 3), 10)) }

// manyRepeats is manyItems for a whole part. It is higher, as one question may come with dozens of answers.
func manyRepeats(total int64) int32 { return int32(min(max(total/4, 3), 50)) }

// markRepeats makes a part that fewer than many items have count as one item's.
func (x *index) markRepeats(many int32) {
	type holders struct{ first, last, count int32 }
	byIdentity := make(map[uint64]holders, len(x.parts))
	for _, p := range x.parts {
		if h, known := byIdentity[p.identity]; !known {
			byIdentity[p.identity] = holders{p.form, p.form, 1}
		} else if h.last != p.form {
			byIdentity[p.identity] = holders{h.first, p.form, h.count + 1}
		}
	}
	for _, p := range x.parts {
		h := byIdentity[p.identity]
		p.inItems, p.isRepeat = h.count, h.count < many && h.first != p.form
	}
}

// isCounted reports whether a slot's count of items has a form already.
func (x *index) isCounted(s *slot, form int32) bool {
	for last := s.last; last != 0; last = x.postings[last-1].next {
		if p := x.parts[x.postings[last-1].part]; p.form != form || !p.isRepeat {
			return p.form == form
		}
	}
	return false
}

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

// doubtfulParts counts the texts that are left out whole as instructions, though under half of the items have them.
func (x *index) doubtfulParts() int64 {
	doubtful := map[uint64]bool{}
	for _, p := range x.parts {
		if !x.judges(p) && p.inItems > 1 && 2*int(p.inItems) < len(x.formParts) {
			doubtful[p.identity] = true
		}
	}
	return int64(len(doubtful))
}
