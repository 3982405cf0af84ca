package demo

import (
	"fmt"
	"math"
	"math/rand/v2"

	"laltweb/internal/catalog"
	"laltweb/internal/order"
	"laltweb/internal/order/losslog"
)

// The seed was searched for, so that three rows of one step come from the
// sample that repeats "and the". A test holds the three numbers together.
const (
	runSeed   = 17476
	SpikeStep = 236
	// SpikeSample is that sample's number in demo_planted_faults.
	SpikeSample = 16
	runSteps    = 400
)

// Runs returns a run that never took place: Megatron's order over the demo's
// two datasets, under a loss that spikes where that order holds a planted fault.
func Runs() map[string]catalog.RunConfig {
	table := map[string]any{
		"data_path": "0.7 demo 0.3 demo_planted_faults", "split": "100,0,0", "seed": runSeed,
		"seq_length": 32, "train_iters": runSteps, "global_batch_size": 8, "micro_batch_size": 2, "data_parallel_size": 2,
	}
	note := fmt.Sprintf("This run is made up, and so is its loss: no model was trained. The order is Megatron's. "+
		"The spike was planted at step %d, where three rows come from one repetitive sample.", SpikeStep)
	return map[string]catalog.RunConfig{"made_up_run": {
		Spec:    order.Spec{Trainer: "megatron", Table: table},
		Builtin: &catalog.BuiltinRun{Note: note, Losses: losses()},
	}}
}

// losses falls as a loss does, with noise, and recovers from the spike within a few steps.
func losses() *losslog.Log {
	noise, points := rand.New(rand.NewPCG(1, 1)), make([]losslog.Point, runSteps)
	for i := range points {
		loss := 2.4 + 4.5/math.Sqrt(1+float64(i)/6) + 0.035*noise.NormFloat64()
		if since := float64(i + 1 - SpikeStep); since >= 0 {
			loss += 2.1 * math.Exp(-since/3)
		}
		points[i] = losslog.Point{Step: int64(i + 1), Loss: math.Round(1000*loss) / 1000}
	}
	return losslog.New(points)
}
