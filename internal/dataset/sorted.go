package dataset

import (
	"context"
	"slices"
)

// SortByLength returns up to n samples, from rank from on, of the order by
// length and then by number. It sorts the samples whose length is within a
// range, out of among, or out of all if that is nil.
//
// The length table tells which lengths fall in those ranks and where each
// starts, so this is a counting sort that holds only the ranks asked for.
func (d *Dataset) SortByLength(ctx context.Context, within Range, among *Selection, longestFirst bool, from, n int64) ([]int64, error) {
	table := d.Lengths.Within(within)
	if among != nil {
		var counts Tally
		err := d.eachLength(ctx, among, within, func(_, length int64) bool {
			counts.Add(length, 1)
			return true
		})
		if err != nil {
			return nil, err
		}
		table = newLengths(&counts)
	}
	total := table.Samples()
	if n = min(n, total-from); n <= 0 {
		return nil, nil
	}

	lowest := from
	if longestFirst {
		lowest = total - from - n
	}
	firstRow, lastRow := table.rowOfRank(lowest), table.rowOfRank(lowest+n-1)
	lengths := table.values[firstRow : lastRow+1]
	next := make([]int64, len(lengths)) // where each length's next sample goes
	for i := range next {
		if next[i] = table.samples[firstRow+i] - table.samples[0] - from; longestFirst {
			next[i] = total - (table.samples[firstRow+i+1] - table.samples[0]) - from
		}
	}

	sorted, missing := make([]int64, n), n
	return sorted, d.eachLength(ctx, among, Range{lengths[0], lengths[len(lengths)-1]}, func(sample, length int64) bool {
		row, _ := slices.BinarySearch(lengths, length)
		if place := next[row]; 0 <= place && place < n {
			sorted[place] = sample
			missing--
		}
		next[row]++
		return missing > 0
	})
}

// eachLength visits in order the samples among whose length is in a range, until visit returns false.
func (d *Dataset) eachLength(ctx context.Context, among *Selection, lengths Range, visit func(sample, length int64) bool) error {
	for first, bounds := range d.chunks(Run{0, d.Len()}) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range len(bounds) - 1 {
			sample, length := first+int64(i), bounds[i+1]-bounds[i]
			if lengths.Holds(length) && (among == nil || among.Has(sample)) && !visit(sample, length) {
				return nil
			}
		}
	}
	return nil
}
