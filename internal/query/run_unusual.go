package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"laltweb/internal/analysis/measure"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/order/losslog"
)

// An Oddness says how far a row lies from the usual rows of its source.
type Oddness struct {
	// Score is the greatest distance among the traits, in deviations, and Reason says which way.
	Score  float64 `json:"score"`
	Reason string  `json:"reason"`
	traits
}

// traits are what rows are compared by.
type traits struct {
	// Surprisal is the mean bits a token under its source's token counts, and Distinct the distinct ids over the length.
	Surprisal float64 `json:"surprisal"`
	Distinct  float64 `json:"distinct"`
	// Flagged is the share of tokens from samples that a finding names.
	Flagged float64 `json:"flagged"`
}

// A comparison judges one trait.
type comparison struct {
	value func(traits) float64
	// leastDeviation keeps rows that are all alike from making a trifle look large.
	leastDeviation float64
	// above and below are the reasons. Below is empty where less is no concern.
	above, below string
}

var comparisons = []comparison{
	{func(t traits) float64 { return t.Flagged }, 0.2, "flagged", ""},
	{func(t traits) float64 { return t.Surprisal }, 0.1, "rare_tokens", "common_tokens"},
	{func(t traits) float64 { return t.Distinct }, 0.02, "varied", "repetitive"},
}

// The usual rows are drawn from all over the run, so that a step of nothing but bad rows stands out too.
const (
	referenceSteps = 64
	rowsPerStep    = 4
	// minReference is the fewest rows of a source that it is judged by. With fewer, those of all sources serve.
	minReference = 16
)

// measureRows reads rows and returns their traits.
func (r *Replay) measureRows(ctx context.Context, rows []StepRow) ([]traits, error) {
	counts := map[int]measure.TokenCounts{}
	for _, row := range rows {
		if counts[row.Source] != nil {
			continue
		}
		found, err := Counts(ctx, r.entries[row.Source])
		if err != nil {
			return nil, err
		}
		counts[row.Source] = found
	}
	findings, err := r.findings(ctx, func(source int) bool { return counts[source] != nil })
	if err != nil {
		return nil, err
	}
	var measured []traits
	err = r.each(ctx, rows, math.MaxInt64, dataset.Extras{}, func(row *ReadRow) error {
		var t traits
		share, total := 1/float64(max(row.Len(), 1)), float64(row.Data.Tokens())
		for _, piece := range row.Pieces {
			if len(findings.codesOf(row.Source, piece.Index)) > 0 {
				t.Flagged += share * float64(piece.End-piece.Start)
			}
		}
		ids := row.Joined.Tokens
		slices.Sort(ids)
		for len(ids) > 0 {
			n := 1
			for n < len(ids) && ids[n] == ids[0] {
				n++
			}
			t.Surprisal += share * float64(n) * math.Log2(total/float64(max(counts[row.Source].Of(ids[0]), 1)))
			t.Distinct, ids = t.Distinct+share, ids[n:]
		}
		measured = append(measured, t)
		return nil
	})
	return measured, err
}

// A reference has the traits of a run's usual rows, by source. Under -1 are those of all.
type reference map[int][]traits

func (r *Replay) reference(ctx context.Context) (reference, error) {
	return jobs.Job[reference]{Key: "usual rows " + r.findingsTag(), Work: func(ctx context.Context, _ *dataset.Progress) (reference, error) {
		var rows []StepRow
		steps := min(referenceSteps, r.Steps)
		for i := range steps {
			all := r.Run.Step(r.First + i*r.Steps/steps)
			for j := range min(rowsPerStep, len(all)) {
				rows = append(rows, StepRow{Row: all[(int(i)*rowsPerStep+j)%len(all)]})
			}
		}
		measured, err := r.measureRows(ctx, rows)
		usual := reference{-1: measured}
		for i, t := range measured {
			usual[rows[i].Source] = append(usual[rows[i].Source], t)
		}
		return usual, err
	}}.Do(ctx, r.version.Scope)
}

// judge holds a row against the median of the usual ones, in deviations that their quartiles give.
func (usual reference) judge(source int, row traits) *Oddness {
	peers := usual[source]
	if len(peers) < minReference {
		peers = usual[-1]
	}
	oddness, values := &Oddness{Reason: "none", traits: row}, make([]float64, len(peers))
	for _, c := range comparisons {
		for i, peer := range peers {
			values[i] = c.value(peer)
		}
		slices.Sort(values)
		median, deviation := losslog.Spread(values)
		distance := (c.value(row) - median) / max(deviation, c.leastDeviation)
		if distance > oddness.Score {
			oddness.Score, oddness.Reason = distance, c.above
		} else if -distance > oddness.Score && c.below != "" {
			oddness.Score, oddness.Reason = -distance, c.below
		}
	}
	return oddness
}

// rankedRows is a result that knows its size.
type rankedRows []StepRow

func (rows rankedRows) Size() (bytes int64) {
	for _, row := range rows {
		bytes += 128 + 24*int64(len(row.Pieces))
	}
	return bytes
}

// sortedByOddness returns all the step's rows, the most unusual first. The slice must not be changed.
func (s *Step) sortedByOddness(ctx context.Context) ([]StepRow, error) {
	rows := slices.Clone(s.Rows)
	return jobs.Job[rankedRows]{Key: fmt.Sprint("unusual ", s.Number, " ", s.findingsTag()), Work: func(ctx context.Context, _ *dataset.Progress) (rankedRows, error) {
		usual, err := s.reference(ctx)
		if err != nil {
			return nil, err
		}
		measured, err := s.measureRows(ctx, rows)
		if err != nil {
			return nil, err
		}
		for i, t := range measured {
			rows[i].Unusual = usual.judge(rows[i].Source, t)
		}
		slices.SortStableFunc(rows, func(a, b StepRow) int { return cmp.Compare(b.Unusual.Score, a.Unusual.Score) })
		return rows, nil
	}}.Do(ctx, s.version.Scope)
}
