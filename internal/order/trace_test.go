package order_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/dataset"
	"laltweb/internal/order"
)

func TestSeenListsTheStepsThatHoldASample(t *testing.T) {
	c := newCorpus(t)
	for trainer, settings := range soundRuns {
		run := mustReplay(t, c.spec(trainer, settings))
		holding := map[[2]int64][]int64{}
		for step := run.First; step <= run.Last(); step++ {
			for _, row := range run.Step(step) {
				for _, piece := range row.Pieces {
					key := [2]int64{int64(row.Source), piece.Index}
					holding[key] = slices.Compact(append(holding[key], step))
				}
			}
		}
		for i, source := range run.Sources {
			for sample := range source.Data.Len() {
				got, err := run.Seen(t.Context(), i, sample, nil)
				if want := holding[[2]int64{int64(i), sample}]; err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s: %s %d is seen at %v (%v), want %v", trainer, source.Name, sample, got, err, want)
				}
			}
		}
	}
}

func TestTallyCountsTheTokensOfEachRow(t *testing.T) {
	c, random := newCorpus(t), rand.New(rand.NewPCG(5, 6))
	// These trainers' rows end in a token that is only a label.
	overlapping := []string{"megatron", "gpt-neox", "nanogpt", "llm.c", "llm.c-python"}
	for trainer, settings := range soundRuns {
		run := mustReplay(t, c.spec(trainer, settings))
		marks := make(order.Marks, len(run.Sources))
		for i, source := range run.Sources[:min(2, len(run.Sources))] {
			marks[i] = []dataset.Bitmap{nil, dataset.NewBitmap(source.Data.Len()), dataset.NewBitmap(source.Data.Len())}
			for range 8 {
				marks[i][1+random.IntN(2)].Set(random.Int64N(source.Data.Len()))
			}
		}
		stretches, err := run.Tally(t.Context(), run.First+1, run.Last(), 7, marks, nil)
		if err != nil || len(stretches) != int(min(7, run.Steps-1)) || stretches[len(stretches)-1].Last != run.Last() {
			t.Fatalf("%s: %v, %v", trainer, stretches, err)
		}
		next := run.First + 1
		for _, got := range stretches {
			want := order.Stretch{First: next, Last: got.Last, BySource: make([]int64, len(run.Sources)), ByMark: make([]int64, 3)}
			for ; next <= got.Last; next++ {
				for _, row := range run.Step(next) {
					countNaively(&want, row, marks[row.Source], slices.Contains(overlapping, trainer))
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %s", trainer, diff)
			}
		}
	}
}

func countNaively(s *order.Stretch, row order.Row, marks []dataset.Bitmap, dropLast bool) {
	var samples []int64
	for _, piece := range row.Pieces {
		samples = append(samples, slices.Repeat([]int64{piece.Index}, int(piece.End-piece.Start))...)
	}
	if dropLast {
		samples = samples[:len(samples)-1]
	}
	for _, sample := range samples {
		s.BySource[row.Source]++
		for kind, marked := range marks {
			if marked.Has(sample) {
				s.ByMark[kind]++
			}
		}
		if slices.ContainsFunc(marks, func(marked dataset.Bitmap) bool { return marked.Has(sample) }) {
			s.Marked++
		}
	}
}
