package order_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"laltweb/internal/order"
	"laltweb/internal/pythontest"
)

// variedRuns returns runs of every trainer, with random sizes and seeds.
func variedRuns(c corpus) (specs []order.Spec) {
	random := rand.New(rand.NewPCG(3, 4))
	upTo := func(n int) int { return 1 + random.IntN(n) }
	add := func(trainer string, base table, pairs ...any) {
		if trainer != "nanogpt" && !strings.HasPrefix(trainer, "llm.c") && trainer != "pythia" {
			base = with(base, "seed", random.Uint32()/2)
		}
		specs = append(specs, c.spec(trainer, with(base, pairs...)))
	}
	for range 4 {
		micro, ranks := upTo(3), upTo(3)
		round := micro * ranks
		var many []any
		for i := range 7 + upTo(12) {
			many = append(many, float64(upTo(9))/10, []string{"a", "b", "c"}[i%3])
		}
		megatron := with(megatronRun, "micro_batch_size", micro, "data_parallel_size", ranks, "global_batch_size", 4*round, "seq_length", 4+upTo(30))
		add("megatron", megatron)
		add("megatron", megatron, "version", "2.6", "split", "2,1,1")
		add("megatron", megatron, "data_path", many, "split", "8,1,1")
		add("megatron", megatron, "data_path", []any{"b"}, "train_iters", upTo(60))
		add("megatron", megatron, "data_path", []any{"a", "b"}, "train_iters", 10*upTo(10))
		add("megatron", megatron, "data_path", []any{"b", "c"}, "dataloader_type", "cyclic", "train_iters", 90)
		add("megatron", megatron, "version", "0.9", "renormalize_blend_weights", true, "train_samples", 300+upTo(50), "rampup_batch_size", []int{round, round, upTo(280)})
		add("megatron", megatron, "train_samples", 300+upTo(50), "step_batch_size_schedule", fmt.Sprintf("0:%d 500:%d 1300:%d", round, 3*round, 2*round))

		neoX := with(neoXRun, "train_micro_batch_size_per_gpu", micro, "data_parallel_size", ranks, "gradient_accumulation_steps", upTo(3))
		add("gpt-neox", neoX, "train_data_weights", []float64{float64(upTo(9)) / 10, 0.3})
		add("gpt-neox", without(neoX, "train_iters"), "train_epochs", 2)
		add("gpt-neox", without(neoX, "train_data_paths"), "data_path", "a", "split", "5/2/3")

		hf := with(hfRun, "per_device_train_batch_size", micro, "world_size", ranks, "gradient_accumulation_steps", upTo(4))
		add("hf-trainer", hf, "num_train_epochs", 1.5)
		add("hf-trainer", hf, "data_seed", 0, "dataloader_drop_last", true, "max_steps", upTo(30))
		add("hf-trainer", hf, "per_device_train_batch_size", 50)
		add("trl-sft", hf, "max_length", upTo(20), "train_dataset", "b.idx")

		add("nanogpt", nanoGPTRun, "world_size", ranks, "gradient_accumulation_steps", round, "n_embd", 3+upTo(9), "n_layer", upTo(3), "bias", micro > 1)
		llmc := with(llmcRun, "B", micro, "num_processes", ranks, "total_batch_size", 8*round*upTo(3))
		add("llm.c", llmc)
		add("llm.c", llmc, "should_shuffle", 0)
		add("llm.c-python", llmc)
		add("olmo", olmoRun, "world_size", ranks, "global_train_batch_size", 2*round, "drop_last", micro > 1, "device_train_microbatch_size", micro)
		add("olmo-core", olmoCoreRun, "dp_world_size", ranks, "global_batch_size", 16*round, "max_target_sequence_length", 16*upTo(3))
	}
	add("pythia", pythiaRun)
	return specs
}

func without(base table, name string) table {
	rest := with(base)
	delete(rest, name)
	return rest
}

func TestAgainstNaivePython(t *testing.T) {
	python := pythontest.Path(t)
	c := newCorpus(t)
	specs := variedRuns(c)
	input, _ := json.Marshal(table{"Samples": c.Samples, "Streams": c.Streams, "Runs": specs})
	oracle := exec.CommandContext(t.Context(), python, "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), os.Stderr
	output, err := oracle.Output()
	var expected [][][]any
	if err != nil || json.Unmarshal(output, &expected) != nil {
		t.Fatal("the oracle failed:", err)
	}
	for i, spec := range specs {
		run := mustReplay(t, spec)
		if run.Steps != int64(len(expected[i])) {
			t.Errorf("%s %v has %d steps, want %d", spec.Trainer, spec.Table, run.Steps, len(expected[i]))
			continue
		}
		for step, want := range expected[i] {
			var rows []any
			for _, row := range run.Step(run.First + int64(step)) {
				rows = append(rows, []any{row.Micro, row.Rank, tokensOf(t, run, row)})
			}
			if fmt.Sprint(rows) != fmt.Sprint(want) {
				t.Errorf("%s %v, step %d from 0:\n got %v\nwant %v", spec.Trainer, spec.Table, step, rows, want)
				break
			}
		}
	}
}
