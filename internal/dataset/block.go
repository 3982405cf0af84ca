package dataset

import "math"

// A Block is what a scan hands over at a time: whole samples, or one fragment
// of a sample that is too long for a block. Its memory is reused for the next.
//
// Ids arrive as int32 whatever their stored type, so each analysis has one
// loop. An id that int32 cannot hold arrives as some negative number, which is
// outside every vocabulary, as the id itself is; [Block.Exact] has its value.
type Block struct {
	// First is the number, in its shard, of the first sample.
	First int64
	// Sample First+i has IDs[Starts[i]:Ends[i]]. What lies between samples is not tokens.
	IDs          []int32
	Starts, Ends []int32
	// Tokens counts those of the samples.
	Tokens int64
	// Labels and Attention run parallel to IDs, if they were asked for and exist.
	// Attention is 0 for padding, which includes what lies outside a packed row's examples.
	Labels, Attention []int32
	// BadMasks lists the impossible values in the masks that were asked for.
	BadMasks []BadMask
	// Offset and Rest count the tokens of a long sample that come before and after this fragment.
	Offset, Rest int64

	shard *Shard
	// slot is where IDs starts in the shard's columns.
	slot     int64
	exact    []int64
	examples []Span
}

// Len returns the number of samples.
func (b *Block) Len() int { return len(b.Starts) }

// Sample returns the ids that the block has of sample First+i.
func (b *Block) Sample(i int) []int32 { return b.IDs[b.Starts[i]:b.Ends[i]] }

// Wide reports whether any id is too large for int32.
func (b *Block) Wide() bool { return b.exact != nil }

// Exact returns the stored value of IDs[i].
func (b *Block) Exact(i int) int64 {
	if b.exact != nil {
		return b.exact[i]
	}
	return int64(b.IDs[i])
}

// Surrogate32 returns what a block holds for an id. Equal ids have equal surrogates.
func Surrogate32(id int64) int32 {
	if id == int64(int32(id)) {
		return int32(id)
	}
	return int32(mix(uint64(id))) | math.MinInt32
}
