package duplicates

import (
	"slices"

	"github.com/zeebo/xxh3"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// xxh3 takes a short input in rounds of 32 bytes.
const idsPerRound, lengthClasses = 8, 10

// A hasher gives each sample a hash of its ids as int32, so that the
// width in which they are stored makes no difference.
type hasher struct {
	// frame, unless nil, lists ids to leave out at a sample's ends, along with masked padding.
	frame []int32
	// hashes are those of the samples so far.
	hashes hashes
	// byLength has a row of a block's samples for each number of rounds that xxh3 takes.
	byLength []int32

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
			h.hashes.add(hashOf(xxh3.Hash128(tensor.Bytes(b.IDs[lo:hi]))))
		} else if h.extend(b, from, lo, hi, b.Ends[i]); b.Rest == 0 {
			h.hashes.add(hashOf(h.sum))
		}
	}
	return nil
}

// hashByLength hashes a block of whole samples, those of like length together. xxh3
// branches on the length, and for short samples a wrong guess costs as much as the hash.
func (h *hasher) hashByLength(b *dataset.Block) {
	n, ids, starts, ends := b.Len(), b.IDs, b.Starts, b.Ends[:b.Len()]
	h.byLength = tensor.Resize(h.byLength, lengthClasses*n)
	byLength, sizes := h.byLength, [lengthClasses]int{}
	for i, start := range starts {
		class := min(uint(ends[i]-start+idsPerRound-1)/idsPerRound, lengthClasses-1)
		byLength[int(class)*n+sizes[class]] = int32(i)
		sizes[class]++
	}
	added := h.hashes.grow(n)
	for class, size := range sizes {
		for _, i := range byLength[class*n:][:size] {
			sum := hashOf(xxh3.Hash128(tensor.Bytes(ids[starts[i]:ends[i]])))
			added.hi[i], added.lo[i] = sum.hi, sum.lo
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
