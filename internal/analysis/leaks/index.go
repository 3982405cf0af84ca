package leaks

import (
	"context"

	"laltweb/internal/analysis"
)

// indexBytesPerWord is the memory that an index takes, with room for its slices to grow.
const indexBytesPerWord = 64

// An index has the n-grams of as many items as fit in memory. Each n-gram of
// each part has a position, and the arrays below run parallel to those.
type index struct {
	Options
	roller roller
	// Items that have the same words are indexed once. forms has, for each item, the number of its form in formParts.
	forms     []int32
	formParts [][]part
	parts     []*part

	hashes []uint64
	// firsts has the first position in the same part with the same n-gram, or sharedWording.
	firsts []int32
	// postings is filled in at each position that is its own first.
	postings []posting

	filter bloomFilter
	slots  []slot
}

// A part is a text of an item that has n-grams.
type part struct {
	form int32
	// number is its place among the item's parts.
	number int
	// Its n-grams have the positions from first up to end.
	first, end int32
	// identity is a hash of its words.
	identity uint64
	// own says, for each word, that it is no part of the wording that many items share. Nil means all.
	own      []bool
	ownWords int
}

// A posting says that a part has an n-gram, and how often.
type posting struct {
	part, count int32
	// next is one more than the position of the same n-gram in an earlier part, or 0.
	next int32
}

// A slot of the hash table has an n-gram, and one more than its position in the last part that has it.
type slot struct {
	hash uint64
	last int32
	// forms counts the different items that have the n-gram.
	forms int32
}

// newIndex indexes the items from first on, until it has maxWords. It adds the
// n-grams that many of them share to shared, and leaves all of those out.
func newIndex(ctx context.Context, items Items, first, maxWords int64, options Options, shared map[uint64]bool) (*index, error) {
	x := &index{Options: options, roller: newRoller(options.NGram)}
	byWords, words := map[uint64]int32{}, int64(0)
	err := items.read(ctx, first, maxWords, func(parts [][]word) bool {
		var identity uint64
		for _, text := range parts {
			identity = mix(identity ^ identityOf(text))
		}
		form, known := byWords[identity]
		if !known {
			form = x.addForm(parts)
			byWords[identity] = form
		}
		x.forms = append(x.forms, form)
		words += 1 + int64(len(parts))
		return words+int64(len(x.hashes)) < maxWords
	})
	if err != nil {
		return nil, err
	}
	x.fillTable()
	x.leaveOutShared(shared, manyItems(items.Len()))
	return x, nil
}

func identityOf(text []word) (identity uint64) {
	for _, w := range text {
		identity = mix(identity ^ uint64(w.hash))
	}
	return identity
}

func (x *index) addForm(texts [][]word) int32 {
	form := int32(len(x.formParts))
	var parts []part
	for number, words := range texts {
		if first := len(x.hashes); len(words) >= x.NGram {
			for _, hash := range x.roller.hashes(words) {
				x.hashes = append(x.hashes, hash)
			}
			parts = append(parts, part{
				form: form, number: number, first: int32(first), end: int32(len(x.hashes)), identity: identityOf(words), ownWords: len(words),
			})
		}
	}
	for i := range parts {
		x.parts = append(x.parts, &parts[i])
	}
	x.formParts = append(x.formParts, parts)
	return form
}

// slotOf returns the slot that has an n-gram, or else the empty one where it belongs.
func (x *index) slotOf(hash uint64) *slot {
	for i := analysis.Scale(hash, len(x.slots)); ; i++ {
		if i == len(x.slots) {
			i = 0
		}
		if s := &x.slots[i]; s.hash == hash || s.last == 0 {
			return s
		}
	}
}

func (x *index) fillTable() {
	n := len(x.hashes)
	x.slots, x.firsts, x.postings = make([]slot, n+n/2+1), make([]int32, n), make([]posting, n)
	for number, p := range x.parts {
		for position := p.first; position < p.end; position++ {
			s := x.slotOf(x.hashes[position])
			if s.last <= p.first {
				if s.last == 0 || x.parts[x.postings[s.last-1].part].form != p.form {
					s.forms++
				}
				x.postings[position] = posting{part: int32(number), next: s.last}
				s.hash, s.last = x.hashes[position], position+1
			}
			x.firsts[position] = s.last - 1
			x.postings[s.last-1].count++
		}
	}
}

// judges reports whether a part has enough words of its own to be scored.
func (x *index) judges(p *part) bool { return p.ownWords >= x.NGram }

// score returns the share of a part's own words that lie in an n-gram for which has is true.
func (x *index) score(p *part, has func(position int32) bool) float64 {
	var covered, next int
	for i, first := range x.firsts[p.first:p.end] {
		if first == sharedWording || !has(first) {
			continue
		}
		for next = max(next, i); next < i+x.NGram; next++ {
			if p.own == nil || p.own[next] {
				covered++
			}
		}
	}
	return float64(covered) / float64(p.ownWords)
}
