// Package columnartest has the checks that the Arrow and Parquet readers' tests share.
package columnartest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
)

// Rows returns n seeded rows of up to maxLen ids below 100, with stretches of
// one id among them. Some rows are empty, and some nil.
func Rows(seed uint64, n, maxLen int) [][]int64 {
	random := rand.New(rand.NewPCG(seed, 0))
	rows := make([][]int64, n)
	for i := range rows {
		switch random.IntN(8) {
		case 0:
		case 1:
			rows[i] = []int64{}
		case 2:
			rows[i] = slices.Repeat([]int64{random.Int64N(100)}, 1+random.IntN(maxLen))
		default:
			for range 1 + random.IntN(maxLen) {
				rows[i] = append(rows[i], random.Int64N(100))
			}
		}
	}
	return rows
}

// Map returns rows of the same shape, with f of each value.
func Map[T any](rows [][]int64, f func(int64) T) [][]T {
	mapped := make([][]T, len(rows))
	for i, row := range rows {
		if row != nil {
			mapped[i] = make([]T, len(row))
		}
		for k, v := range row {
			mapped[i][k] = f(v)
		}
	}
	return mapped
}

// Label is the label that tests give an id.
func Label(id int64) int64 {
	if id%3 == 0 {
		return dataset.IgnoredLabel
	}
	return id
}

// Mask is the attention that tests give an id.
func Mask(id int64) int64 { return min(id%5, 1) }

// A Format opens files of one kind.
type Format struct {
	Probe format.Probe
	Name  string
}

// Open opens a file's bytes, with the ids in the given column.
func (f Format) Open(tb testing.TB, data []byte, column string) (*dataset.Dataset, error) {
	tb.Helper()
	settings := formattest.Defaults()
	settings.Column = column
	return formattest.Open(tb, f.Probe, settings, storagetest.Memory(tb, map[string][]byte{f.Name: data}).File(f.Name))
}

// Expect opens a file that must have these ids, and a problem that contains
// the given text or, if that is empty, none.
func (f Format) Expect(tb testing.TB, data []byte, ids [][]int64, problem string) *dataset.Dataset {
	tb.Helper()
	d, err := f.Open(tb, data, "input_ids")
	if err != nil {
		tb.Fatal(err)
	}
	if got := d.Shards[0].Problem; !strings.Contains(got, problem) || problem == "" && got != "" {
		tb.Fatalf("the problem is %q, want %q", got, problem)
	}
	if got := datasettest.IDs(tb, d); !slices.EqualFunc(got, ids, slices.Equal) {
		tb.Fatalf("the samples are %v, want %v", got, ids)
	}
	return d
}

// ExpectFailure opens a file that must fail with all the given texts in its message.
func (f Format) ExpectFailure(tb testing.TB, data []byte, column string, texts ...string) {
	tb.Helper()
	_, err := f.Open(tb, data, column)
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			tb.Errorf("the error is %v, want one with %q", err, text)
		}
	}
}

// ExpectExtras checks that labels and attention are [Label] and [Mask] of the ids.
func ExpectExtras(tb testing.TB, d *dataset.Dataset) {
	tb.Helper()
	for _, s := range datasettest.Read(tb, d) {
		ids := [][]int64{s.Tokens}
		if !slices.Equal(s.Labels, Map(ids, Label)[0]) || !slices.Equal(s.Attention, Map(ids, Mask)[0]) {
			tb.Fatalf("sample %d, %v, has labels %v and attention %v (%q)", s.Index, s.Tokens, s.Labels, s.Attention, s.Shard.Assumed)
		}
	}
}

// Survive opens and reads any bytes. An error is fine, but not a panic.
func (f Format) Survive(tb testing.TB, data []byte) {
	tb.Helper()
	d, err := f.Open(tb, data, "input_ids")
	if err != nil {
		return
	}
	outcome := d.Shards[0].Problem
	var samples []dataset.Sample
	for i := range min(d.Len(), 100) {
		samples = append(samples, d.Find(i, 0, math.MaxInt16))
	}
	if err := new(dataset.Reader).Read(samples, dataset.Extras{Labels: true, Attention: true}); err != nil {
		outcome += err.Error()
	}
	if strings.Contains(outcome, "unexpected failure") {
		tb.Fatal(outcome)
	}
}

// SurviveDamage changes each byte of a file in turn.
func (f Format) SurviveDamage(tb testing.TB, good []byte) {
	tb.Helper()
	for i := range good {
		for _, flip := range []byte{0x01, 0x7f, 0xff} {
			data := slices.Clone(good)
			data[i] ^= flip
			f.Survive(tb, data)
		}
	}
}
