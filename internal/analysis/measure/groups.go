package measure

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// MaxGroups is the most values that samples are grouped by.
const MaxGroups = 100_000

// Totals add up some samples.
type Totals struct {
	Samples int64 `json:"n_samples"`
	Tokens  int64 `json:"n_tokens"`
	// Findings counts the samples that each finding names, if it names any.
	Findings map[string]int64 `json:"findings"`
}

// A Group is the samples that have one value.
type Group struct {
	// Value is nil for the samples that have none.
	Value any `json:"value"`
	Totals
	Trained int64 `json:"n_trained_tokens"`
}

// Findings are the samples that each finding names, by its code.
type Findings map[string]*dataset.Selection

// eachIn visits the samples of a run that each finding names.
func (f Findings) eachIn(samples dataset.Run, visit func(code string, sample int64)) {
	for code, named := range f {
		firstWord := samples.First / 64
		for sample := range named.Bitmap()[firstWord : (samples.End+63)/64].From(64 * firstWord) {
			if samples.First <= sample && sample < samples.End {
				visit(code, sample)
			}
		}
	}
}

// ByShard returns a series that has the path of each sample's shard.
func ByShard(d *dataset.Dataset) *Series {
	visit := func(task *scan.Task) (Values, error) {
		return Values{Numbers: make([]float64, task.End-task.First), Texts: []string{task.Shard.Path}}, nil
	}
	return newSeries("shard", Text, d, scan.Analysis[Values]{NewVisitor: func() scan.Visitor[Values] { return visit }})
}

// Groups adds up the selected samples by their value, in the order in which the values first occur.
func (s *Series) Groups(ctx context.Context, selected *dataset.Selection, trained *Series, findings Findings) ([]*Group, error) {
	g := grouper{series: s, groups: []*Group{}, byValue: map[any]*Group{}}
	part := 0
	err := s.each(ctx, func(r run) error {
		trainedIn, err := trained.read(ctx, part, 1)
		if part++; err != nil {
			return err
		}
		return g.add(r, selected, trainedIn[0].Numbers, findings)
	})
	return g.groups, err
}

type grouper struct {
	series  *Series
	groups  []*Group
	byValue map[any]*Group
}

func (g *grouper) add(r run, selected *dataset.Selection, trained []float64, findings Findings) error {
	groupOf, lengthOf := make([]*Group, len(r.Numbers)), r.lengths(g.series.data)
	// The run's own map spares most samples the making of a value.
	known := map[uint64]*Group{}
	for sample, number := range r.among(selected) {
		i, key := sample-r.first, math.Float64bits(number)
		group := known[key]
		if group == nil || r.Exact != nil {
			if group = g.groupFor(g.series.Kind.valueAt(r.Values, i)); len(g.groups) > MaxGroups {
				return Unavailable(fmt.Sprintf("%s has over %d different values; group by another, or filter first", g.series.Name, MaxGroups))
			}
			known[key] = group
		}
		groupOf[i] = group
		group.Samples++
		group.Tokens += lengthOf(sample)
		group.Trained += int64(trained[i])
	}
	findings.eachIn(dataset.Run{First: r.first, End: r.first + int64(len(groupOf))}, func(code string, sample int64) {
		if group := groupOf[sample-r.first]; group != nil {
			group.Findings[code]++
		}
	})
	return nil
}

func (g *grouper) groupFor(value any) *Group {
	group := g.byValue[value]
	if group == nil {
		group = &Group{Value: value, Totals: Totals{Findings: map[string]int64{}}}
		g.byValue[value], g.groups = group, append(g.groups, group)
	}
	return group
}

// valueAt returns a sample's value as the Go type that JSON spells as it was stored.
func (k Kind) valueAt(v Values, i int64) any {
	switch number := v.Numbers[i]; {
	case math.IsNaN(number):
		return nil
	case k == Text:
		return v.Texts[int(number)]
	case k == Boolean:
		return number != 0
	case math.IsInf(number, 0):
		return strconv.FormatFloat(number, 'g', -1, 64)
	case k == Real32:
		return float32(number)
	case v.Exact != nil:
		return exactly(v.Exact[i], number)
	case k == Whole && math.Abs(number) < math.MaxInt64:
		return int64(number)
	default:
		return number
	}
}
