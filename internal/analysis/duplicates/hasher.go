package duplicates

import (
	"slices"

	"github.com/zeebo/xxh3"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// xxh3 takes a short input in rounds of 32 bytes.
const idsPerRound, lengthClasses = 8, 10

// A hasher gives each sample a 128-bit hash of its ids as int32, so that the
// width in which they are stored makes no difference.
type hasher struct {
	// frame, unless nil, lists ids to leave out at a sample's ends, along with masked padding.
	frame []int32
	// hashes are those of the samples so far.
	hashes hashes
	// byLength has a block's samples, by how many rounds of xxh3 they take.
	byLength [lengthClasses][]int32

	// The rest is the state of a sample that comes in fragments or has wide ids.
	ids xxh3.Hasher
	// wide takes the position and value of each id that the block has only a surrogate for.
	wide    xxh3.Hasher
	hasWide bool
	written int64
	sum     xxh3.Uint128
}

func (h *hasher) visit(b *dataset.Block) error {
	whole := b.Offset == 0 && b.Rest == 0 && !b.Wide()
	if whole && h.frame == nil {
		h.hashByLength(b)
		return nil
	}
	for i, from := range b.Starts {
		lo, hi := from, b.Ends[i]
		if h.frame != nil {
			lo, hi = h.unframed(b, lo, hi)
		}
		if whole {
			sum := xxh3.Hash128(tensor.Bytes(b.IDs[lo:hi]))
			h.hashes = append(h.hashes, sum.Hi, sum.Lo)
		} else if h.extend(b, from, lo, hi, b.Ends[i]); b.Rest == 0 {
			h.hashes = append(h.hashes, h.sum.Hi, h.sum.Lo)
		}
	}
	return nil
}

// hashByLength hashes a block of whole samples, those of like length together. xxh3
// branches on the length, and for short samples a wrong guess costs as much as the hash.
func (h *hasher) hashByLength(b *dataset.Block) {
	for i := range h.byLength {
		h.byLength[i] = h.byLength[i][:0]
	}
	for i, start := range b.Starts {
		class := &h.byLength[min(uint(b.Ends[i]-start+idsPerRound-1)/idsPerRound, lengthClasses-1)]
		*class = append(*class, int32(i))
	}
	held := len(h.hashes)
	h.hashes = slices.Grow(h.hashes, 2*b.Len())[:held+2*b.Len()]
	added := h.hashes[held:]
	for _, class := range h.byLength {
		for _, i := range class {
			sum := xxh3.Hash128(tensor.Bytes(b.Sample(int(i))))
			added[2*i], added[2*i+1] = sum.Hi, sum.Lo
		}
	}
}

func (h *hasher) unframed(b *dataset.Block, lo, hi int32) (int32, int32) {
	framing := func(place int32) bool {
		return slices.Contains(h.frame, b.IDs[place]) || b.Attention != nil && b.Attention[place] == 0
	}
	for lo < hi && framing(lo) {
		lo++
	}
	for lo < hi && framing(hi-1) {
		hi--
	}
	return lo, hi
}

// extend takes in the places from one to another, which have content from lo to hi.
func (h *hasher) extend(b *dataset.Block, from, lo, hi, to int32) {
	if b.Offset == 0 {
		h.ids.Reset()
		h.wide.Reset()
		h.hasWide, h.written, h.sum = false, 0, xxh3.Hash128(nil)
	}
	if lo < hi {
		if h.written == 0 {
			from = lo
		}
		h.write(b, from, hi)
		if h.sum, from = h.ids.Sum128(), hi; h.hasWide {
			wide := h.wide.Sum128()
			h.sum = xxh3.Hash128(tensor.Bytes([]uint64{h.sum.Hi, h.sum.Lo, wide.Hi, wide.Lo}))
		}
	}
	if h.written > 0 {
		h.write(b, from, to) // These reach the sum only if more content follows.
	}
}

func (h *hasher) write(b *dataset.Block, from, to int32) {
	_, _ = h.ids.Write(tensor.Bytes(b.IDs[from:to]))
	for place := from; b.Wide() && place < to; place++ {
		if id := b.Exact(int(place)); id != int64(b.IDs[place]) {
			_, _ = h.wide.Write(tensor.Bytes([]int64{h.written + int64(place-from), id}))
			h.hasWide = true
		}
	}
	h.written += int64(to - from)
}
