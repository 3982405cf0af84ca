package rows

import (
	"cmp"
	"slices"

	"laltweb/internal/dataset"
)

// Some collators give a row's padding position_ids of its own, from 0, as if it were one more
// example. Only the ids can tell, so they are read just where one of the first or the last rows ends like that.
const rowsTriedAtEachEnd = 32

// A countedPadding reads the last examples of rows, in order.
type countedPadding struct {
	*indexer
	// list is that of the labels or the mask, or -1.
	list      int
	ids, mask valueReader
}

// findCountedPadding returns nil unless the rows that it tries have any.
func (x *indexer) findCountedPadding(positions int) (*countedPadding, error) {
	c := &countedPadding{indexer: x, ids: x.newValueReader(0)}
	if c.list = slices.IndexFunc(x.Lists, func(l dataset.List) bool { return l.Role == roleLabels || l.Role == roleMask }); c.list >= 0 {
		c.mask = x.newValueReader(c.list)
	}
	reader := x.newValueReader(positions)
	for row := int64(0); row < x.Index.Len(); row++ {
		if row == rowsTriedAtEachEnd {
			row = max(row, x.Index.Len()-rowsTriedAtEachEnd)
		}
		_, tokens := x.Index.Span(row)
		from, count := x.Lists[positions].Lengths.Span(row)
		if examples, problem := byPositions(nil, reader.values(from, from+count), tokens); problem == "" {
			if kept, err := c.drop(row, examples); err != nil || len(kept) < len(examples) {
				return c, err
			}
		}
	}
	return nil, reader.err
}

// drop returns a row's examples, less a last one that repeats one id and is not trained.
func (c *countedPadding) drop(row int64, examples []dataset.Span) ([]dataset.Span, error) {
	if len(examples) < 2 {
		return examples, nil
	}
	last := examples[len(examples)-1]
	start, length := c.Index.Span(row)
	_, isPadding := onlyValue(&c.ids, start+last.Start, start+last.End)
	if isPadding && c.list >= 0 {
		maskStart, maskLength := c.Lists[c.list].Lengths.Span(row)
		if isPadding = maskLength == length; isPadding {
			value, same := onlyValue(&c.mask, maskStart+last.Start, maskStart+last.End)
			isPadding = same && (value == dataset.IgnoredLabel || value == 0 && c.Lists[c.list].Role == roleMask)
		}
	}
	if isPadding {
		examples = examples[:len(examples)-1]
	}
	return examples, cmp.Or(c.ids.err, c.mask.err)
}

// onlyValue returns the first of some values, and whether all are equal.
func onlyValue(r *valueReader, from, to int64) (first int64, same bool) {
	for place, value := range r.values(from, to) {
		if place == 0 {
			first = value
		} else if value != first {
			return first, false
		}
	}
	return first, true
}
