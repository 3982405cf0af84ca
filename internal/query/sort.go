package query

import (
	"context"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
)

// sortedRanks is how much of a sorted order one pass works out.
const sortedRanks = 64 << 10

// An Order is a way to sort samples. Ties stay in index order.
type Order string

// The orders.
const (
	ByIndex       Order = "index"
	ShortestFirst Order = "length"
	LongestFirst  Order = "-length"
)

type sortedSamples []int64

func (s sortedSamples) Size() int64 { return 8 * int64(len(s)) }

// Page returns up to limit samples from offset on.
func (s Subset) Page(ctx context.Context, order Order, offset, limit int64) ([]int64, error) {
	page := make([]int64, 0, max(min(limit, s.Len()-offset), 0))
	for rank := offset; len(page) < cap(page); rank = offset + int64(len(page)) {
		if order == ByIndex {
			page = append(page, s.At(rank))
			continue
		}
		from := rank - rank%sortedRanks
		sorted, err := jobs.Job[sortedSamples]{
			Key: fmt.Sprint("sort ", s.tag, order, from),
			Work: func(ctx context.Context, _ *dataset.Progress) (sortedSamples, error) {
				among := s.Selection
				lengths, nothingElse := s.filter.onlyLengths()
				if nothingElse {
					among = nil // The length table says as much, without a pass.
				}
				return s.Data.SortByLength(ctx, lengths, among, order == LongestFirst, from, sortedRanks)
			},
		}.Do(ctx, s.entry.Scope)
		if err != nil {
			return nil, err
		}
		sorted = sorted[rank-from:]
		page = append(page, sorted[:min(len(sorted), cap(page)-len(page))]...)
	}
	return page, nil
}
