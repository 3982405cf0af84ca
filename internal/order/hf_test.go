package order_test

import (
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/order"
	"laltweb/internal/tensor"
)

// reading makes a run read these shards in place of its files.
func reading(shards ...*dataset.Shard) func(*order.Resources) {
	return func(resources *order.Resources) {
		data := dataset.New(shards, datasettest.NoTokenizer)
		resources.Files[0] = nil
		for i := range shards {
			resources.Files[0] = append(resources.Files[0], order.File{Dataset: "rows", Data: data, Shard: i})
		}
	}
}

func TestTRLDropsTheRowsThatAreCutBeforeTheirFirstLabel(t *testing.T) {
	const masked = dataset.IgnoredLabel
	rows := [][]int64{{1, 1, 1}, {2, 2, 2}, {3, 3}, {4, 4, 4}, {5}}
	shard := datasettest.Shard(t, tensor.Int32, 0, rows)
	shard.Labels = datasettest.Column(t, tensor.Int32, [][]int64{{masked, 1, 1}, {masked, masked, 2}, {3, 3}, {masked, masked, 4}, {5}})
	spec := newCorpus(t).spec("trl-sft", with(hfRun, "max_length", 2, "world_size", 1, "per_device_train_batch_size", 2))
	run := mustReplay(t, spec, reading(shard))
	filtered := mustReplay(t, spec, reading(datasettest.Shard(t, tensor.Int32, 0, [][]int64{rows[0], rows[2], rows[4]})))
	for step := run.First; step <= max(run.Last(), filtered.Last()); step++ {
		if !slices.EqualFunc(run.Step(step), filtered.Step(step), func(a, b order.Row) bool { return slices.Equal(tokensOf(t, run, a), tokensOf(t, filtered, b)) }) {
			t.Errorf("step %d is %v, but without those rows %v", step, run.Step(step), filtered.Step(step))
		}
	}

	shard.Labels, shard.LossMask = datasettest.Column(t, tensor.Int32, [][]int64{{0, 1, 1}, {0, 0, 1}, {1, 1}, {0, 0, 1}, {1}}), true
	if _, err := replay(t, spec, reading(shard)); err == nil || !strings.Contains(err.Error(), "2 rows of rows have no trained token") {
		t.Error("with a mask, which TRL may not use:", err)
	}
}

func TestShardsThatSortInTwoWaysAreRefused(t *testing.T) {
	second, tenth := datasettest.Shard(t, tensor.Int32, 0, [][]int64{{1}}), datasettest.Shard(t, tensor.Int32, 0, [][]int64{{2}})
	second.Path, tenth.Path = "part-2.parquet", "part-10.parquet"
	if _, err := replay(t, newCorpus(t).spec("hf-trainer", hfRun), reading(second, tenth)); err == nil || !strings.Contains(err.Error(), "pad the numbers") {
		t.Error(err)
	}
}
