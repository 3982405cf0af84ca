package measure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/tensor"
)

// columnPrefix tells a column from a measure of the same name.
const columnPrefix = "columns."

// ColumnName returns the name by which filters and sorting know a stored column.
func ColumnName(stored string) string {
	if stored == sampleNumber || slices.Contains(Names(), stored) {
		return columnPrefix + stored
	}
	return stored
}

// KindOf returns the kind of a column's values. It reports false for lists and other nested columns.
func KindOf(field dataset.Field) (Kind, bool) {
	switch {
	case field.DType == tensor.Bool:
		return Boolean, field.Scalar()
	case field.DType.IsInteger():
		return Whole, field.Scalar()
	case field.DType == tensor.Float32:
		return Real32, field.Scalar()
	case field.DType != 0 || field.Decimal:
		return Real, field.Scalar()
	}
	return Text, field.Scalar()
}

func findColumn(in Inputs, name string) (*Series, error) {
	known := append([]string{sampleNumber}, Names()...)
	for _, field := range in.Data.OtherFields() {
		kind, scalar := KindOf(field)
		switch {
		case field.Name != name && columnPrefix+field.Name != name:
			if scalar {
				known = append(known, ColumnName(field.Name))
			}
		case !scalar:
			return nil, Unavailable(fmt.Sprintf("the column %.60q is %s, and only a number, a boolean or a string a row will do", name, field.Type))
		default:
			series := columnSeries(in, field.Name, kind)
			series.times = holdsTimes(field)
			return series, nil
		}
	}
	return nil, Unavailable(fmt.Sprintf("there is no measure or column %.60q; there are: %s", name, strings.Join(known, ", ")))
}

func columnSeries(in Inputs, column string, kind Kind) *Series {
	// Folders are no part of a shard's key, and their columns cost nothing to read.
	cache := in.Cache
	for _, shard := range in.Data.Shards {
		if slices.ContainsFunc(shard.Partitions, func(p dataset.Partition) bool { return p.Name == column }) {
			cache = nil
		}
		for _, field := range shard.AllFields() {
			if own, _ := KindOf(field); field.Name == column && field.Scalar() {
				kind = kind.widenedBy(own)
			}
		}
	}
	visit := func(task *scan.Task) (Values, error) {
		builder := columnBuilder{asText: kind == Text, places: map[string]int{}}
		err := task.Shard.EachValue(task.Context(), column, task.Run, builder.add)
		return builder.finish(), cmp.Or(task.Shard.Check(), err)
	}
	return newSeries(ColumnName(column), kind, in.Data, scan.Analysis[Values]{
		Store:      scan.Store[Values]{Cache: cache, Key: fmt.Sprint("column ", kind, " ", maxTextBytes, " ", column)},
		NewVisitor: func() scan.Visitor[Values] { return visit },
	})
}

// widenedBy returns a kind that holds the values of both, for shards that disagree.
func (k Kind) widenedBy(other Kind) Kind {
	switch {
	case k == other:
		return k
	case k == Text || other == Text:
		return Text
	}
	return Real
}

// A columnBuilder gathers one part's values.
type columnBuilder struct {
	Values
	asText bool
	// places finds a text in Texts.
	places  map[string]int
	rounded bool
}

func (c *columnBuilder) add(_ int64, value dataset.Value) {
	const largestExact = 1 << 53
	number := value.Float
	switch {
	case value.Kind == dataset.Null || value.Kind == dataset.String && !c.asText:
		number = math.NaN()
	case value.Kind == dataset.String:
		number = c.placeOf(shorten(value.Text))
	case value.Kind == dataset.Integer && c.asText:
		number = c.placeOf(fmt.Sprint(exactly(value.Int, value.Float)))
	case c.asText:
		number = c.placeOf(strconv.FormatFloat(value.Float, 'g', -1, 64))
	case value.Kind == dataset.Integer && math.Abs(number) >= largestExact:
		c.rounded = true
	}
	c.Numbers, c.Exact = append(c.Numbers, number), append(c.Exact, value.Int)
}

func (c *columnBuilder) placeOf(text string) float64 {
	place, known := c.places[text]
	if !known {
		text = strings.Clone(text)
		place = len(c.Texts)
		c.places[text], c.Texts = place, append(c.Texts, text)
	}
	return float64(place)
}

func (c *columnBuilder) finish() Values {
	if !c.rounded {
		c.Exact = nil
	}
	return c.Values
}
