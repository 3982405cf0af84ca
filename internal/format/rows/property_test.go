package rows_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"laltweb/internal/dataset"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/format"
)

// A sample is what a row should read as.
type sample struct {
	IDs, Labels []int64
	Examples    []dataset.Span
}

func (s sample) cut(span dataset.Span) sample {
	return sample{s.IDs[span.Start:span.End], s.Labels[span.Start:span.End], []dataset.Span{{End: span.End - span.Start}}}
}

func drawRow(t *rapid.T, maxExamples, maxPadding int) (s sample) {
	for range rapid.IntRange(1, maxExamples).Draw(t, "examples") {
		start := int64(len(s.IDs))
		for i, id := range rapid.SliceOfN(rapid.Int64Range(1, 99), 2, 9).Draw(t, "ids") {
			if s.IDs, s.Labels = append(s.IDs, id), append(s.Labels, id); i == 0 || rapid.Bool().Draw(t, "masked") {
				s.Labels[len(s.Labels)-1] = dataset.IgnoredLabel
			}
		}
		s.Examples = append(s.Examples, dataset.Span{Start: start, End: int64(len(s.IDs))})
	}
	for range rapid.IntRange(0, maxPadding).Draw(t, "padding") {
		s.IDs, s.Labels = append(s.IDs, 0), append(s.Labels, dataset.IgnoredLabel)
	}
	return s
}

// store returns a row in every way that a writer might store it.
func store(s sample) map[string][]int64 {
	n := len(s.IDs)
	mask, first, second, positions, numbers := make([]int64, n), make([]int64, n), make([]int64, n), make([]int64, n), make([]int64, n)
	var lengths, starts []int64
	for k, example := range s.Examples {
		lengths, starts = append(lengths, example.End-example.Start), append(starts, example.Start)
		for i := example.Start; i < example.End; i++ {
			positions[i], numbers[i] = i-example.Start, int64(k+1)
			if first[i], second[i] = i%2, 1-i%2; s.Labels[i] != dataset.IgnoredLabel {
				mask[i], first[i], second[i] = 1, 1, 1
			}
		}
	}
	shifted := append(slices.Clone(mask[1:]), 0)
	for _, example := range s.Examples {
		shifted[example.End-1] = example.End % 2 // It is unused.
	}
	return map[string][]int64{
		"input_ids:uint16": s.IDs, "labels:int64": s.Labels, "assistant_masks:int8": first, "completion_mask": second, "loss_mask:uint8": shifted,
		"seq_lengths": lengths, "seq_start_id:int64": starts, "position_ids": positions, "attention_mask:int8": numbers,
	}
}

func TestPackedRowsReadAsTheyWereMade(t *testing.T) {
	writers := []struct {
		columns []string
		padding int
	}{
		{[]string{"assistant_masks:int8", "completion_mask", "seq_lengths"}, 0},
		{[]string{"loss_mask:uint8", "seq_start_id:int64"}, 0},
		{[]string{"labels:int64", "position_ids"}, 3},
		{[]string{"labels:int64", "attention_mask:int8"}, 3},
	}
	rapid.Check(t, func(rt *rapid.T) {
		writer := rapid.SampledFrom(writers).Draw(rt, "writer")
		unpack, strip := rapid.Bool().Draw(rt, "unpack"), rapid.Bool().Draw(rt, "strip")
		table, want := lists{}, []sample{}
		for i := range rapid.IntRange(1, 3).Draw(rt, "rows") {
			row := drawRow(rt, 2, writer.padding)
			for i == 0 && len(row.Examples) < 2 { // Or nothing would show that the rows are packed.
				row = drawRow(rt, 3, writer.padding)
			}
			for _, name := range append([]string{"input_ids:uint16"}, writer.columns...) {
				table[name] = append(table[name], store(row)[name])
			}
			switch end := row.Examples[len(row.Examples)-1].End; {
			case unpack:
				for _, example := range row.Examples {
					want = append(want, row.cut(example))
				}
			case strip:
				want = append(want, sample{row.IDs[:end], row.Labels[:end], row.Examples})
			default:
				want = append(want, row)
			}
		}
		d, err := open(t, table, func(s *format.Settings) { s.Unpack, s.StripPadding = unpack, strip })
		if err != nil {
			rt.Fatal(err)
		}
		expectSamples(rt, d, want)

		examples, next := d.Unpacked(), int64(0)
		for i, row := range want {
			for _, example := range row.Examples {
				if sample, position := d.RowOfExample(examples, next); sample != int64(i) || position != example.Start {
					rt.Fatalf("example %d is at %d of sample %d, want %d of %d", next, position, sample, example.Start, i)
				}
				next++
			}
		}
	})
}

func TestPairsReadAsTheyWereMade(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		names := []string{rapid.SampledFrom([]string{"prompt_ids", "prompt_ids:int16"}).Draw(rt, "prompt"), "chosen_ids", "rejected_ids:int64"}
		table, want := lists{}, map[string][]sample{}
		for row := range rapid.IntRange(1, 6).Draw(rt, "rows") {
			for _, name := range names {
				table[name] = append(table[name], rapid.SliceOfN(rapid.Int64Range(0, 999), 0, 6).Draw(rt, name))
			}
			for _, side := range names[1:] {
				prompt, answer := table[names[0]][row], table[side][row]
				ids, labels := slices.Concat(prompt, answer), append(slices.Repeat([]int64{dataset.IgnoredLabel}, len(prompt)), answer...)
				want[side] = append(want[side], sample{ids, labels, []dataset.Span{{End: int64(len(ids))}}})
			}
		}
		d, err := open(t, table, nil)
		if err != nil {
			rt.Fatal(err)
		}
		expectSamples(rt, d, want[names[1]])
		expectSamples(rt, d.Partner, want[names[2]])
	})
}

// expectSamples reads a dataset by look-ups of any stretch, and by a scan in blocks of any size.
func expectSamples(t *rapid.T, d *dataset.Dataset, want []sample) {
	samples, stretches := make([]dataset.Sample, d.Len()), make([]sample, d.Len())
	for i := range samples {
		samples[i] = d.Find(int64(i), rapid.Int64Range(0, 5).Draw(t, "start"), rapid.Int64Range(0, 30).Draw(t, "max_len"))
	}
	if err := new(dataset.Reader).Read(samples, dataset.Extras{Labels: true}); err != nil || len(samples) != len(want) {
		t.Fatalf("%d samples, want %d (%v)", len(samples), len(want), err)
	}
	looked := make([]sample, len(samples))
	for i, s := range samples {
		looked[i], stretches[i] = sample{s.Tokens, s.Labels, s.Examples()}, want[i].cut(dataset.Span{Start: s.Start, End: s.Start + s.Count()})
		stretches[i].Examples = want[i].Examples
	}

	scanned := make([]sample, d.Len())
	scanner := dataset.Scanner{Extras: dataset.Extras{Labels: true, Attention: true}, BlockTokens: rapid.Int64Range(1, 50).Draw(t, "block")}
	err := scanner.Scan(t.Context(), d.Shards[0].Parts()[0], func(b *dataset.Block) error {
		for i := range b.Len() {
			s := &scanned[b.First+int64(i)]
			s.Examples = slices.Clone(b.Examples(i))
			for k := b.Starts[i]; k < b.Ends[i]; k++ {
				padding := int64(len(s.IDs)) >= s.Examples[len(s.Examples)-1].End
				if len(b.BadMasks) > 0 || padding != (b.Attention != nil && b.Attention[k] == 0) {
					t.Fatalf("the attention is %v, with the faults %v", b.Attention, b.BadMasks)
				}
				s.IDs, s.Labels = append(s.IDs, int64(b.IDs[k])), append(s.Labels, int64(b.Labels[k]))
			}
		}
		return nil
	})
	if diff := cmp.Diff([][]sample{stretches, want}, [][]sample{looked, scanned}, cmpopts.EquateEmpty()); diff != "" || err != nil {
		t.Fatal(diff, err)
	}
}

func TestScanFindsValuesThatAMaskCannotHave(t *testing.T) {
	d, err := open(t, parse(t, `{"input_ids": [[5,6,7],[5,6,7],[5,6,7]], "attention_mask": [[1,1,0],[5,6,7],[1,1,1]],
		"assistant_masks": [[0,1,1],[0,1,1],[0,1,1]], "completion_mask": [[1,1,1],[1,1,1],[1,-100,1]]}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []dataset.BadMask
	scanner := dataset.Scanner{Extras: dataset.Extras{Labels: true, Attention: true}}
	err = scanner.Scan(t.Context(), d.Shards[0].Parts()[0], func(b *dataset.Block) error {
		got = append(got, b.BadMasks...)
		return nil
	})
	if want := []dataset.BadMask{{Sample: 2, Position: 1, Value: -100}, {Sample: 1, Value: 5, Attention: true}}; !slices.Equal(got, want) || err != nil {
		t.Errorf("got %v, want %v (%v)", got, want, err)
	}
}
