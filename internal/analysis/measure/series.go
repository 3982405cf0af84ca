// Package measure gives each sample a value, and answers questions about those
// values: which samples meet a comparison, their order, their histogram, and
// totals by value. A value is a measure, which a scan computes, or comes from a
// stored column. Both are a [Series].
package measure

import (
	"context"
	"iter"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/scan"
	"laltweb/internal/tensor"
)

// A Kind says what a series' values are.
type Kind uint8

// The kinds.
const (
	Whole Kind = iota
	Real
	Real32 // a Real that was stored as float32
	Boolean
	Text
)

// Values has a value for each sample of one part.
type Values struct {
	// Numbers is NaN where a sample has no value. With Texts, a number is a place in them.
	Numbers []float64
	Texts   []string
	// Exact is set only if Numbers had to round an integer, and then has the bits of all: see exact.go.
	Exact []int64
}

// A Series has a value for each of a dataset's samples. It does not change.
type Series struct {
	Name string
	Kind Kind

	// times says that the texts are dates or timestamps.
	times    bool
	data     *dataset.Dataset
	parts    []scan.Part
	analysis scan.Analysis[Values]
	// held has each part's values, if they are in memory. Otherwise each pass reads them from the cache.
	held []Values
	size int64
}

// partsAtOnce bounds the values that a pass holds. A part has up to 2 MiB of numbers, but can have far more of texts.
func (s *Series) partsAtOnce() int {
	if s.Kind == Text {
		return 2
	}
	return 16
}

func newSeries(name string, kind Kind, d *dataset.Dataset, analysis scan.Analysis[Values]) *Series {
	analysis.Encode, analysis.Decode = Values.encode, decodeValues
	return &Series{Name: name, Kind: kind, data: d, parts: scan.Parts(d), analysis: analysis}
}

// Loaded computes all values, and returns a series that holds them in memory if they take at most limit bytes.
func (s *Series) Loaded(ctx context.Context, limit int64, progress *dataset.Progress) (*Series, error) {
	loaded, analysis := *s, s.analysis
	analysis.Progress = progress
	held := make([]Values, len(s.parts))
	var size atomic.Int64
	err := analysis.ByPart(ctx, s.parts, func(task *scan.Task, values Values) error {
		if size.Add(values.size()) <= limit {
			held[task.Index] = values
		}
		return nil
	})
	if size.Load() <= limit {
		loaded.held, loaded.size = held, size.Load()
	}
	return &loaded, err
}

// Size returns the bytes of memory that the series holds.
func (s *Series) Size() int64 { return s.size + 64*int64(len(s.parts)) }

// A run is the values of consecutive samples.
type run struct {
	Values
	// first is the dataset's number of the first sample.
	first int64
}

// each calls visit with the values of one part after another.
func (s *Series) each(ctx context.Context, visit func(run) error) error {
	for from := 0; from < len(s.parts); from += s.partsAtOnce() {
		parts := s.parts[from:min(from+s.partsAtOnce(), len(s.parts))]
		values, err := s.read(ctx, from, len(parts))
		if err != nil {
			return err
		}
		for i, part := range parts {
			if err := visit(run{values[i], part.Base + part.First}); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachInParallel calls visit with the values of every part, from all workers at once.
func (s *Series) eachInParallel(ctx context.Context, visit func(run)) error {
	if s.held == nil {
		return s.analysis.ByPart(ctx, s.parts, func(task *scan.Task, values Values) error {
			visit(run{values, task.Base + task.First})
			return nil
		})
	}
	return pool.Parallel(ctx, len(s.parts), func(_, i int) error {
		visit(run{s.held[i], s.parts[i].Base + s.parts[i].First})
		return nil
	})
}

// read returns the values of n parts, from a place in the list of parts on.
func (s *Series) read(ctx context.Context, from, n int) ([]Values, error) {
	if s.held != nil {
		return s.held[from : from+n], ctx.Err()
	}
	values := make([]Values, n)
	return values, s.analysis.ByPart(ctx, s.parts[from:from+n], func(task *scan.Task, found Values) error {
		values[task.Index] = found
		return nil
	})
}

// among yields the dataset's number and the value of the run's samples that are selected. A nil selection has all.
func (r run) among(selected *dataset.Selection) iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		for i, number := range r.Numbers {
			sample := r.first + int64(i)
			if (selected == nil || selected.Has(sample)) && !yield(sample, number) {
				return
			}
		}
	}
}

// lengths returns a function that gives the length of each of the run's samples.
func (r run) lengths(d *dataset.Dataset) func(sample int64) int64 {
	bounds := make([]int64, len(r.Numbers)+1)
	d.Bounds(bounds, r.first)
	return func(sample int64) int64 { return bounds[sample-r.first+1] - bounds[sample-r.first] }
}

func (v Values) size() int64 {
	size := 8 * (len(v.Numbers) + len(v.Exact))
	for _, text := range v.Texts {
		size += 16 + len(text)
	}
	return int64(size)
}

// encode returns a cache entry's sections: the numbers, the exact integers, and the texts.
func (v Values) encode() [][]byte {
	sections := [][]byte{tensor.Bytes(v.Numbers), tensor.Bytes(v.Exact), nil}
	for _, text := range v.Texts {
		sections[2] = protowire.AppendString(sections[2], text)
	}
	return sections
}

func decodeValues(sections [][]byte) (v Values, ok bool) {
	if len(sections) != 3 {
		return v, false
	}
	if v.Numbers = tensor.Cast[float64](sections[0]); len(sections[1]) > 0 {
		v.Exact = tensor.Cast[int64](sections[1])
	}
	for texts := sections[2]; len(texts) > 0; {
		text, n := protowire.ConsumeString(texts)
		if n < 0 {
			return v, false
		}
		v.Texts, texts = append(v.Texts, text), texts[n:]
	}
	return v, true
}
