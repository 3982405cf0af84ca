package checks

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"

	"laltweb/internal/dataset"
)

// maxExamples is the number of places that a finding shows.
const maxExamples = 10

// NoPosition is the position of a fault that concerns a whole sample.
const NoPosition = -1

// A Finding is one kind of fault in a dataset. A judge leaves Code, Severity
// and Accepted empty, and Advice too unless it has better than the check's.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// Message says what is wrong, how often, where first, and the likely cause.
	Message string `json:"message"`
	Advice  string `json:"advice"`
	// Accepted says that the user knows of the fault, so it fails nothing.
	Accepted bool `json:"accepted"`
	// Count is of samples, unless the message names another unit.
	Count    int64     `json:"count"`
	Examples []Example `json:"examples"`

	// Select works out all the samples that the finding names. It is nil for a fault that lies in no sample.
	Select func(context.Context, *dataset.Progress) (*dataset.Selection, error) `json:"-"`
	// Locate works out the first place in each of some of those samples, which are in order.
	// It is nil for a fault that has no place.
	Locate func(ctx context.Context, samples []int64) ([]Example, error) `json:"-"`
	// TokenIDs lists all the ids at fault, for a finding that is about ids.
	TokenIDs []int64 `json:"-"`
}

// An Example is one place where a fault occurs.
type Example struct {
	Sample int64
	// The tokens at fault are those from Position up to End, unless Position is [NoPosition].
	Position, End int64
	// IDs are those tokens, or one period of them, if a message needs them.
	IDs []int64
	// Original is the sample that a duplicate repeats.
	Original *int64
}

// A Place is an example without its sample, as the API shows it.
type Place struct {
	Position *int64 `json:"position"`
	End      *int64 `json:"end"`
	Original *int64 `json:"original,omitempty"`
}

// Place returns where in its sample the example is.
func (e Example) Place() Place {
	if e.Position == NoPosition {
		return Place{Original: e.Original}
	}
	return Place{&e.Position, &e.End, e.Original}
}

// MarshalJSON writes an example as the API and the command line both show it.
func (e Example) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Index int64 `json:"index"`
		Place
	}{e.Sample, e.Place()})
}

func wholeSample(sample int64) Example { return Example{Sample: sample, Position: NoPosition} }

// examples are the first place in each of the first samples, in order.
type examples []Example

// add takes places in any order.
func (list *examples) add(places ...Example) {
	*list = append(*list, places...)
	slices.SortStableFunc(*list, func(a, b Example) int {
		return cmp.Or(cmp.Compare(a.Sample, b.Sample), cmp.Compare(a.Position, b.Position), len(a.IDs)-len(b.IDs))
	})
	*list = slices.CompactFunc(*list, func(a, b Example) bool { return a.Sample == b.Sample })
	*list = (*list)[:min(len(*list), maxExamples)]
}

// firstSamples returns as many of some samples as a finding shows.
func firstSamples(samples iter.Seq[int64]) (first []int64) {
	for sample := range samples {
		if first = append(first, sample); len(first) == maxExamples {
			break
		}
	}
	return first
}

// findingOf returns a finding about the whole of some samples, or nil if there are none.
func findingOf(samples *dataset.Selection) *Finding {
	if samples.Len() == 0 {
		return nil
	}
	f := &Finding{Count: samples.Len(), Select: func(context.Context, *dataset.Progress) (*dataset.Selection, error) { return samples, nil }}
	for _, sample := range firstSamples(samples.All()) {
		f.Examples = append(f.Examples, wholeSample(sample))
	}
	return f
}

// locatedBy gives a finding's examples their places, and returns it.
func (f *Finding) locatedBy(ctx context.Context, locate func(context.Context, []int64) ([]Example, error)) (_ *Finding, err error) {
	samples := make([]int64, len(f.Examples))
	for i, example := range f.Examples {
		samples[i] = example.Sample
	}
	f.Locate = locate
	if f.Examples, err = locate(ctx, samples); err != nil {
		return nil, err
	}
	return f, nil
}

// Places returns the first place in each of some samples that the finding names, given in any order.
func (f *Finding) Places(ctx context.Context, samples []int64) ([]Place, error) {
	known := map[int64]Example{}
	for _, example := range f.Examples {
		known[example.Sample] = example
	}
	var others []int64
	for _, sample := range samples {
		if _, ok := known[sample]; !ok {
			known[sample], others = wholeSample(sample), append(others, sample)
		}
	}
	if slices.Sort(others); f.Locate != nil && len(others) > 0 {
		located, err := f.Locate(ctx, others)
		if err != nil {
			return nil, err
		}
		for _, example := range located {
			known[example.Sample] = example
		}
	}
	places := make([]Place, len(samples))
	for i, sample := range samples {
		places[i] = known[sample].Place()
	}
	return places, nil
}

// union returns a finding about the samples of two, either of which may be nil. Only b may have places.
func (e *Evidence) union(ctx context.Context, a, b *Finding) (*Finding, error) {
	if a == nil || b == nil || a.Select == nil {
		return cmp.Or(b, a), nil
	}
	samples := dataset.NewSelection(e.Data.Len())
	for _, f := range []*Finding{a, b} {
		more, err := f.Select(ctx, nil)
		if err != nil {
			return nil, err
		}
		for sample := range more.All() {
			samples.Add(sample)
		}
	}
	f, firsts := findingOf(samples), examples(slices.Clone(a.Examples))
	firsts.add(b.Examples...)
	f.Examples, f.Locate = firsts, b.Locate
	return f, nil
}
