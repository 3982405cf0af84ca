package checks

import (
	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

// Ordinary samples are whole, have no padding, and have content in their second
// token. All that an outline could tell of one is whether it has BOS and EOS, so they
// are told 64 at a time: for short samples, outlines cost as much as counting the tokens.
type ordinary struct {
	*dataset.Block
	// Bit i stands for the block's sample i.
	unusual, withBOS, withEOS dataset.Bitmap

	ids, attention ends
	equal          dataset.Bitmap
}

// ends has the first, second and last value of each sample that has two or more.
type ends struct{ first, second, last []int32 }

// sort finds which of a block's samples, all whole, are ordinary.
func (o *ordinary) sort(b *dataset.Block, s *specials) {
	words := (b.Len() + 63) / 64
	o.Block, o.unusual, o.withBOS, o.withEOS = b, tensor.Zeros(o.unusual, words), tensor.Zeros(o.withBOS, words), tensor.Zeros(o.withEOS, words)
	o.ids.gather(b, b.IDs, o.unusual)
	marks, padding := &o.ids, s.pad
	if b.Attention != nil {
		marks, padding = &o.attention, 0
		marks.gather(b, b.Attention, o.unusual)
	}
	for _, column := range [...][]int32{marks.first, marks.second, marks.last} {
		o.setWhere(o.unusual, column, padding)
	}
	o.setWhere(o.unusual, o.ids.second, s.bos, s.eos, s.pad)
	o.setWhere(o.unusual, o.ids.second, s.otherEOS...)
	o.setWhere(o.withBOS, o.ids.first, s.bos)
	o.setWhere(o.withEOS, o.ids.last, s.eos)
	o.setWhere(o.withEOS, o.ids.last, s.otherEOS...)
}

// gather also sets the bits of the samples that are too short.
func (e *ends) gather(b *dataset.Block, values []int32, short dataset.Bitmap) {
	n := b.Len()
	e.first, e.second, e.last = tensor.Resize(e.first, n), tensor.Resize(e.second, n), tensor.Resize(e.last, n)
	first, second, last, limits := e.first[:n], e.second[:n], e.last[:n], b.Ends[:n]
	for i, start := range b.Starts {
		if sample := values[start:limits[i]]; len(sample) >= 2 {
			first[i], second[i], last[i] = sample[0], sample[1], sample[len(sample)-1]
		} else {
			short.Set(int64(i))
		}
	}
}

// setWhere sets the bit of each value that is one of some ids.
func (o *ordinary) setWhere(samples dataset.Bitmap, values []int32, ids ...int64) {
	for _, id := range ids {
		if id == int64(int32(id)) {
			o.equal = kernel.MarkRuns(o.equal, values, []int32{int32(id)})
			for i, word := range o.equal {
				samples[i] |= word
			}
		}
	}
}

// word returns the bits of the ordinary samples among 64, from the block's sample 64*i on.
func (o *ordinary) word(i int) uint64 {
	return ^o.unusual[i] & (^uint64(0) >> max(64*(i+1)-o.Len(), 0))
}
