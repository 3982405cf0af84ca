package dataset

import (
	"container/heap"
	"context"
	"slices"
	"sync/atomic"
)

// A Packing is the cost of one way to fill rows of a fixed length.
type Packing struct {
	Rows       int64 `json:"rows"`
	PadTokens  int64 `json:"pad_tokens"`
	TokensLost int64 `json:"tokens_lost"`
	SamplesCut int64 `json:"samples_cut"`
}

// Packings compares the usual ways.
type Packings struct {
	// Truncate gives each sample one row.
	Truncate Packing `json:"truncate"`
	// Concatenate joins all samples and cuts at the end of every row.
	Concatenate Packing `json:"concatenate"`
	// BestFit cuts only samples longer than a row, then packs best-fit decreasing.
	BestFit Packing `json:"best_fit"`
}

// Pack works out what rows of seqLen tokens would waste and cut.
func (d *Dataset) Pack(ctx context.Context, seqLen int64, progress *Progress) (Packings, error) {
	straddling, err := d.countStraddling(ctx, seqLen, progress)
	tokens, long := d.Tokens(), d.Lengths.Within(Range{seqLen + 1, AnyLength.Hi})
	packing := func(rows, lost, cut int64) Packing {
		return Packing{Rows: rows, PadTokens: rows*seqLen - (tokens - lost), TokensLost: lost, SamplesCut: cut}
	}
	return Packings{
		Truncate:    packing(d.Len(), long.Tokens()-long.Samples()*seqLen, long.Samples()),
		Concatenate: packing((tokens+seqLen-1)/seqLen, 0, straddling),
		BestFit:     packing(bestFitRows(d.Lengths, seqLen), 0, long.Samples()),
	}, err
}

// countStraddling counts the samples that have a multiple of seqLen strictly inside them.
func (d *Dataset) countStraddling(ctx context.Context, seqLen int64, progress *Progress) (int64, error) {
	var total atomic.Int64
	err := d.eachBounds(ctx, progress, func(_ int64, bounds []int64) {
		var count, rowEnd int64
		for i, start := range bounds[:len(bounds)-1] {
			if rowEnd <= start {
				rowEnd = start - start%seqLen + seqLen
			}
			if rowEnd < bounds[i+1] {
				count++
			}
		}
		total.Add(count)
	})
	return total.Load(), err
}

// rowGroup is a number of rows that have the same room left.
type rowGroup struct{ room, rows int64 }

// bestFitRows packs all pieces of one size at once, so its time follows the
// number of distinct lengths. That works because the tightest row which takes
// a piece stays the tightest until it can take no more.
func bestFitRows(lengths Lengths, seqLen int64) (rows int64) {
	var remainders Tally
	for length, count := range lengths.All() {
		rows += length / seqLen * count
		remainders.Add(length%seqLen, count)
	}
	pieces := newLengths(&remainders).Within(Range{1, seqLen})

	fitting := []rowGroup{{room: seqLen, rows: pieces.Samples()}} // tightest last; the first are the unopened rows
	var tooTight roomiestFirst
	for i, size := range slices.Backward(pieces.values) {
		for len(tooTight) > 0 && tooTight[0].room >= size {
			fitting = append(fitting, heap.Pop(&tooTight).(rowGroup))
		}
		for left := pieces.samples[i+1] - pieces.samples[i]; left > 0; {
			group := &fitting[len(fitting)-1]
			each := min(group.room/size, left)
			used := rowGroup{room: group.room - each*size, rows: min(group.rows, left/each)}
			left -= each * used.rows
			if group.room == seqLen {
				rows += used.rows
			}
			if group.rows -= used.rows; group.rows == 0 {
				fitting = fitting[:len(fitting)-1]
			}
			heap.Push(&tooTight, used)
		}
	}
	return rows
}

type roomiestFirst []rowGroup

func (h roomiestFirst) Len() int           { return len(h) }
func (h roomiestFirst) Less(i, j int) bool { return h[i].room > h[j].room }
func (h roomiestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *roomiestFirst) Push(group any)    { *h = append(*h, group.(rowGroup)) }

func (h *roomiestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
