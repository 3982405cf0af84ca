package catalog

import (
	"context"
	"fmt"

	"laltweb/internal/dataset"
)

// sortedRanks is how much of a sorted order one pass works out.
const sortedRanks = 64 << 10

// A Filter keeps some of a dataset's samples.
type Filter struct {
	Lengths dataset.Range
	// Finding, unless empty, keeps the samples that the finding with this code names.
	Finding string
}

// NoFilter keeps them all.
var NoFilter = Filter{Lengths: dataset.AnyLength}

// A Subset is the samples that a filter keeps, numbered from 0.
type Subset struct {
	// Selection is nil when all are kept.
	Selection *dataset.Selection

	entry  *Entry
	data   *dataset.Dataset
	filter Filter
}

// Subset applies a filter. Lists, batches and exports share the result.
func (e *Entry) Subset(ctx context.Context, filter Filter) (Subset, error) {
	d, err := e.Wait(ctx)
	subset := Subset{entry: e, data: d, filter: filter}
	if err != nil || filter == NoFilter {
		return subset, err
	}
	subset.Selection, err = Job[*dataset.Selection]{
		Key: fmt.Sprint("select ", filter),
		Work: func(ctx context.Context, progress *dataset.Progress) (*dataset.Selection, error) {
			var named *dataset.Selection
			if filter.Finding != "" {
				var err error
				if named, err = e.FindingSamples(ctx, filter.Finding); err != nil {
					return nil, err
				}
			}
			return d.Select(ctx, filter.Lengths, named, progress)
		},
	}.Do(ctx, e)
	return subset, err
}

// Len returns the number of samples kept.
func (s Subset) Len() int64 {
	if s.Selection == nil {
		return s.data.Len()
	}
	return s.Selection.Len()
}

// At returns the dataset's number of the subset's ith sample.
func (s Subset) At(i int64) int64 {
	if s.Selection == nil {
		return i
	}
	return s.Selection.At(i)
}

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
		sorted, err := Job[sortedSamples]{
			Key: fmt.Sprint("sort ", s.filter, order, from),
			Work: func(ctx context.Context, _ *dataset.Progress) (sortedSamples, error) {
				among := s.Selection
				if s.filter.Finding == "" {
					among = nil // The length table says as much, without a pass.
				}
				return s.data.SortByLength(ctx, s.filter.Lengths, among, order == LongestFirst, from, sortedRanks)
			},
		}.Do(ctx, s.entry)
		if err != nil {
			return nil, err
		}
		sorted = sorted[rank-from:]
		page = append(page, sorted[:min(len(sorted), cap(page)-len(page))]...)
	}
	return page, nil
}

// Pack works out what rows of seqLen tokens would waste and cut.
func (e *Entry) Pack(ctx context.Context, seqLen int64) (dataset.Packings, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return dataset.Packings{}, err
	}
	return Job[dataset.Packings]{
		Key: fmt.Sprint("pack ", seqLen),
		Work: func(ctx context.Context, progress *dataset.Progress) (dataset.Packings, error) {
			return d.Pack(ctx, seqLen, progress)
		},
	}.Do(ctx, e)
}
