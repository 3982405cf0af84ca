package measure

import (
	"context"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/storage"
)

// measures are in the order in which users see them.
var measures = []measure{
	{name: "length", kind: Whole, prepare: lengthMeasure},
	{name: "trained", kind: Whole, prepare: trainedMeasure},
	{name: "turns", kind: Whole, prepare: turnsMeasure, needs: needsChat},
	{name: "distinct", kind: Real, prepare: distinctMeasure},
	{name: "repeated", kind: Real, prepare: repeatedMeasure},
	{name: "bytes_per_token", kind: Real, prepare: bytesPerTokenMeasure, needs: needsTokenizer},
	{name: "surprisal", kind: Real, prepare: surprisalMeasure},
}

// A measure is a number that is computed from a sample's tokens.
type measure struct {
	name string
	kind Kind
	// needs, unless nil, returns what a dataset lacks for the measure, or "".
	needs   func(*dataset.Dataset) string
	prepare func(context.Context, Inputs) (method, error)
}

// A method is how a measure is computed for one dataset.
type method struct {
	// key identifies all that a value depends on besides its shard.
	key    string
	extras dataset.Extras
	// newMeter is nil for a measure that equals the length.
	newMeter func() meter
}

// A meter takes in what a block has of sample First+i, and returns the measure
// of the sample so far. A long sample's fragments come in order.
type meter func(b *dataset.Block, i int) float64

// Inputs are what measures are computed from. The functions are called only by the measures that need them.
type Inputs struct {
	Data  *dataset.Dataset
	Cache *storage.Cache
	// TokenCounts returns how often each id occurs in the whole dataset.
	TokenCounts func(context.Context) (TokenCounts, error)

	// blockTokens lets tests force fragments.
	blockTokens int64
}

// TokenCounts tells how often an id occurs.
type TokenCounts interface{ Of(id int64) int64 }

// Unavailable says why there is no series of some name.
type Unavailable string

func (why Unavailable) Error() string { return string(why) }

// Names returns the names of all measures.
func Names() (names []string) {
	for _, m := range measures {
		names = append(names, m.name)
	}
	return names
}

// NamesFor returns the names of the measures that a dataset can have.
func NamesFor(d *dataset.Dataset) (names []string) {
	for _, m := range measures {
		if m.check(d) == nil {
			names = append(names, m.name)
		}
	}
	return names
}

// sampleNumber is the name by which filters ask for a sample's place in the dataset.
const sampleNumber = "index"

// Find returns the series of a measure or a column. It computes no value yet.
func Find(ctx context.Context, in Inputs, name string) (*Series, error) {
	if name == sampleNumber {
		return fromIndex(name, in.Data, func(sample, _ int64) int64 { return sample }), nil
	}
	for _, m := range measures {
		if m.name == name {
			return m.series(ctx, in)
		}
	}
	return findColumn(in, name)
}

func (m measure) check(d *dataset.Dataset) error {
	if m.needs != nil && m.needs(d) != "" {
		return Unavailable(m.name + " needs " + m.needs(d))
	}
	return nil
}

func needsTokenizer(d *dataset.Dataset) string {
	if d.Vocabulary == nil {
		return "a tokenizer, and none was found; start laltweb with --tokenizer"
	}
	return ""
}

func (m measure) series(ctx context.Context, in Inputs) (*Series, error) {
	if err := m.check(in.Data); err != nil {
		return nil, err
	}
	how, err := m.prepare(ctx, in)
	if err != nil {
		return nil, err
	} else if how.newMeter == nil {
		return fromIndex(m.name, in.Data, func(_, length int64) int64 { return length }), nil
	}
	return newSeries(m.name, m.kind, in.Data, scan.Analysis[Values]{
		Options:    scan.Options{Extras: how.extras, BlockTokens: in.blockTokens},
		Store:      scan.Store[Values]{Cache: in.Cache, Key: "measure " + m.name + " " + how.key},
		NewVisitor: func() scan.Visitor[Values] { return how.newMeter().visit },
	}), nil
}

func (m meter) visit(task *scan.Task) (Values, error) {
	numbers := make([]float64, task.End-task.First)
	return Values{Numbers: numbers}, task.Blocks(func(b *dataset.Block) error {
		for i := range b.Len() {
			numbers[b.First-task.First+int64(i)] = m(b, i)
		}
		return nil
	})
}

// fromIndex returns a series that needs no token, and so no cache.
func fromIndex(name string, d *dataset.Dataset, value func(sample, length int64) int64) *Series {
	var visit scan.Visitor[Values] = func(task *scan.Task) (Values, error) {
		r := run{Values{Numbers: make([]float64, task.End-task.First)}, task.Base + task.First}
		lengthOf := r.lengths(d)
		for sample := range r.among(nil) {
			r.Numbers[sample-r.first] = float64(value(sample, lengthOf(sample)))
		}
		return r.Values, nil
	}
	return newSeries(name, Whole, d, scan.Analysis[Values]{NewVisitor: func() scan.Visitor[Values] { return visit }})
}

// Of computes the values of some samples alone. A sample that has none gets NaN.
func (s *Series) Of(ctx context.Context, samples []int64) ([]float64, error) {
	parts := make([]scan.Part, len(samples))
	for i, sample := range samples {
		shard, local := s.data.ShardOf(sample)
		alone := dataset.Part{Shard: s.data.Shards[shard], Run: dataset.Run{First: local, End: local + 1}}
		parts[i] = scan.Part{Part: alone, ShardIndex: shard, Base: sample - local}
	}
	numbers := make([]float64, len(samples))
	uncached := s.analysis
	uncached.Cache = nil
	return numbers, uncached.ByPart(ctx, parts, func(task *scan.Task, values Values) error {
		numbers[task.Index] = values.Numbers[0]
		return nil
	})
}

// perToken divides a total by the tokens so far of the block's sample i. An empty sample gets NaN.
func perToken(total float64, b *dataset.Block, i int) float64 {
	return total / float64(b.Offset+int64(b.Ends[i]-b.Starts[i]))
}

func lengthMeasure(context.Context, Inputs) (method, error) { return method{}, nil }
