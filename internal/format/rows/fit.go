package rows

import (
	"cmp"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
)

const (
	// nearMiss is the most that adding or dropping BOS and EOS changes a row's length.
	nearMiss = 2
	// The first comparedValues of comparedRows rows show whether labels belong to the ids.
	comparedRows, comparedValues = 16, 8
)

// fitLists finds the rows in which labels or a mask lack a value for each id, or have too many.
// A list that fits throughout comes to share the ids' index.
func (x *indexer) fitLists() error {
	for i := range x.Lists {
		list := &x.Lists[i]
		if list.Lengths == x.Index || !slices.Contains([]string{roleLabels, roleMask, roleAttention}, list.Role) {
			continue
		}
		misfits, far := x.compareLengths(list)
		if misfits.count == 0 {
			list.Lengths = x.Index
			continue
		}
		code := "bad_mask"
		if list.Role == roleLabels {
			code = "bad_labels"
			if related, err := x.labelsFollowIDs(i); err != nil {
				return err
			} else if !related && 2*far > x.Index.Len() {
				x.leaveOut(list, "its lists are not as long as the ids', so they are another sequence, such as a translation's target")
				continue
			}
		}
		x.report(misfits, code, list.Name)
		if list.Role != roleAttention {
			x.Mask.Misfits = union(x.Mask.Misfits, misfits.runs)
		}
	}
	return nil
}

// compareLengths returns the rows in which a list is not as long as the ids, and the number in which it is far from that.
func (x *indexer) compareLengths(list *dataset.List) (misfits badRows, far int64) {
	for row, lengths := range x.Index.Zip(list.Lengths) {
		ids, values := lengths[0], lengths[1]
		if ids != values {
			misfits.add(row, func() string { return fmt.Sprintf("has a length of %d, where the ids have %d", values, ids) })
		}
		if max(ids-values, values-ids) > nearMiss {
			far++
		}
	}
	return misfits, far
}

// labelsFollowIDs reports whether most of the first rows' labels start as a causal model's do: each is its id, or ignored.
func (x *indexer) labelsFollowIDs(labels int) (bool, error) {
	rows, following := min(comparedRows, x.Index.Len()), int64(0)
	for row := range rows {
		var heads [2][]int64
		for k, list := range []int{0, labels} {
			start, length := x.Lists[list].Lengths.Span(row)
			heads[k] = make([]int64, min(length, comparedValues))
			if err := readValues(heads[k], x.values[list], start); err != nil {
				return false, err
			}
		}
		n := min(len(heads[0]), len(heads[1]))
		if slices.EqualFunc(heads[0][:n], heads[1][:n], func(id, label int64) bool { return label == id || label == dataset.IgnoredLabel }) {
			following++
		}
	}
	return 2*following > rows, nil
}

// union returns the samples that are in either list of runs.
func union(a, b []dataset.Run) (merged []dataset.Run) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y dataset.Run) int { return cmp.Compare(x.First, y.First) })
	for _, run := range all {
		if last := len(merged) - 1; last >= 0 && run.First <= merged[last].End {
			merged[last].End = max(merged[last].End, run.End)
		} else {
			merged = append(merged, run)
		}
	}
	return merged
}
