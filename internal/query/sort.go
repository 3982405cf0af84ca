package query

import (
	"context"
	"fmt"
	"strings"

	"laltweb/internal/dataset"
)

// sortedRanks is how much of a sorted order one pass works out.
const sortedRanks = 64 << 10

// An Order is a way to sort samples: the name of a measure or a column, with a
// minus before it for the highest first. Ties stay in file order, and samples
// with no value come last. The empty Order is file order.
type Order string

type sortedSamples []int64

func (s sortedSamples) Size() int64 { return 8 * int64(len(s)) }

// Page returns up to limit samples from offset on.
func (s Subset) Page(ctx context.Context, order Order, offset, limit int64) ([]int64, error) {
	page := make([]int64, 0, max(min(limit, s.Len()-offset), 0))
	if order == "" || order == "index" {
		for rank := range int64(cap(page)) {
			page = append(page, s.At(offset+rank))
		}
		return page, nil
	}
	sort, err := s.sorter(ctx, order)
	if err != nil {
		return nil, err
	}
	for rank := offset; len(page) < cap(page); rank = offset + int64(len(page)) {
		from := rank - rank%sortedRanks
		sorted, err := compute(ctx, s.entry, fmt.Sprintf("sort %s %q %d", s.tag, order, from),
			func(ctx context.Context, _ *dataset.Dataset, _ *dataset.Progress) (sortedSamples, error) {
				return sort(ctx, from)
			})
		if err != nil {
			return nil, err
		}
		sorted = sorted[rank-from:]
		page = append(page, sorted[:min(len(sorted), cap(page)-len(page))]...)
	}
	return page, nil
}

// sorter returns a function that works out sortedRanks of an order, from some rank on.
func (s Subset) sorter(ctx context.Context, order Order) (func(ctx context.Context, from int64) ([]int64, error), error) {
	name, descending := strings.CutPrefix(string(order), "-")
	if !strings.EqualFold(name, "length") {
		series, err := loadNumbers(ctx, s.entry, "sort", name)
		return func(ctx context.Context, from int64) ([]int64, error) {
			return series.Sort(ctx, s.Selection, descending, from, sortedRanks)
		}, err
	}
	among := s.Selection
	lengths, nothingElse := s.filter.onlyLengths()
	if nothingElse {
		among = nil // The table of lengths says as much, without a pass.
	}
	return func(ctx context.Context, from int64) ([]int64, error) {
		return s.Data.SortByLength(ctx, lengths, among, descending, from, sortedRanks)
	}, nil
}
