package demo_test

import (
	"math"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/demo"
	"laltweb/internal/query"
)

func TestTheRunsSpikeLeadsToItsPlantedCause(t *testing.T) {
	c, err := catalog.Open(t.Context(), catalog.Options{Sources: []catalog.Source{{Path: "demo", Files: demo.Files}}, Runs: demo.Runs()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	replay, err := query.ReplayOf(t.Context(), c.Runs()[0])
	if err != nil {
		t.Fatal(err)
	}
	timeline, err := replay.Timeline(t.Context(), dataset.AnyLength, 1, false)
	if err != nil || len(timeline.Spikes) != 1 || timeline.Spikes[0].Step != demo.SpikeStep {
		t.Fatalf("%+v, %v", timeline, err)
	}
	step, err := replay.Step(t.Context(), demo.SpikeStep, query.StepView{UnusualFirst: true, Limit: 3, MaxLen: math.MaxInt64})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range step.Rows {
		var planted int64
		for _, piece := range row.Pieces {
			if piece.Index == demo.SpikeSample && replay.Sources[row.Source].Name == "demo_planted_faults" {
				planted += piece.End - piece.Start
			}
		}
		if 2*planted < row.Len() {
			t.Errorf("%+v is among the three most unusual rows", row)
		}
	}
}
