package order_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/order"
	"laltweb/internal/order/settings"
	"laltweb/internal/storage/storagetest"
)

func TestEveryTrainerHasASoundRun(t *testing.T) {
	for _, trainer := range order.Trainers() {
		if soundRuns[trainer] == nil {
			t.Errorf("%s has none, so no test covers it", trainer)
		}
	}
}

func TestRefusals(t *testing.T) {
	c := newCorpus(t)
	for _, test := range []struct {
		trainer string
		changes []any
		want    string
	}{
		{"lalmodel", nil, "clock"},
		{"nanotron", nil, "must be one of gpt-neox"},
		{"megatron", []any{"seq_length", nil}, "seq_length is missing"},
		{"megatron", []any{"seq_length", "$SEQ"}, `seq_length is "$SEQ"`},
		{"megatron", []any{"seeed", 1}, "did you mean seed"},
		{"megatron", []any{"global_batch_size", 6}, "no multiple"},
		{"megatron", []any{"global_batch_size", nil, "data_parallel_size", nil}, "global_batch_size is missing"},
		{"megatron", []any{"dataloader_type", "cyclic", "data_parallel_size", nil}, "data_parallel_size is missing"},
		{"megatron", []any{"dataloader_type", "external"}, "dataloader_type"},
		{"megatron", []any{"dataloader_type", "cyclic", "no_data_sharding", true}, "no_data_sharding"},
		{"megatron", []any{"fim_data", true}, "fim_data"},
		{"megatron", []any{"phase_transition_iterations", "20,30"}, "phase_transition_iterations"},
		{"megatron", []any{"train_samples", 99, "rampup_batch_size", "4 4 20"}, "give the version"},
		{"megatron", []any{"version", "0.9", "rampup_batch_size", "4 4 20"}, "train_samples is missing"},
		{"megatron", []any{"version", "0.9", "train_samples", 99, "step_batch_size_schedule", "0:4"}, "only from core 0.18"},
		{"megatron", []any{"train_samples", 99, "step_batch_size_schedule", "1K:4"}, "from 0 on"},
		{"megatron", []any{"version", 0.10}, "in quotes"},
		{"megatron", []any{"version", "0.3"}, "from 0.4 on"},
		{"megatron", []any{"split", "0,1,0"}, "the first above 0"},
		{"megatron", []any{"split", "1,9999"}, "too few for a sample"},
		{"megatron", []any{"data_path", []any{0, "a", 1, "b"}}, "weight 0"},
		{"megatron", []any{"data_path", []any{1, "a", "b"}}, "give each prefix a weight"},
		{"megatron", []any{"train_data_path", "a"}, "both set"},
		{"megatron", []any{"train_iters", 50_000_000}, "raise --memory"},
		{"megatron", []any{"train_iters", 2_000_000_000}, "over the limit"},
		{"gpt-neox", []any{"pack_impl", "unpacked"}, "pack_impl"},
		{"gpt-neox", []any{"weight_by_num_documents", true}, "weight_by_num_documents"},
		{"gpt-neox", []any{"data_parallel_size", nil}, "data_parallel_size is missing"},
		{"gpt-neox", []any{"train_batch_size", 7}, "train_batch_size"},
		{"pythia", []any{"data_path", "a"}, "not preshuffled"},
		{"hf-trainer", []any{"group_by_length", true}, "group_by_length"},
		{"hf-trainer", []any{"accelerator_config", table{"split_batches": true}}, "split_batches"},
		{"hf-trainer", []any{"accelerator_config", table{"even_batches": false}}, "even_batches"},
		{"hf-trainer", []any{"version", "4.45.2"}, "version is 4.45.2"},
		{"hf-trainer", []any{"version", "4.51.3", "gradient_accumulation_steps", 2}, "version is 4.51.3"},
		{"hf-trainer", []any{"per_device_train_batch_size", 99, "dataloader_drop_last", true}, "no steps"},
		{"trl-sft", []any{"packing", true}, "packing"},
		{"trl-sft", []any{"version", "0.20", "train_dataset", "b.idx"}, "this version of TRL"},
		{"nanogpt", []any{"init_from", "resume"}, "init_from"},
		{"nanogpt", []any{"dropout", 0.1}, "dropout"},
		{"nanogpt", []any{"gradient_accumulation_steps", 3}, "multiple of the world_size"},
		{"nanogpt", []any{"dataset", "."}, "val.bin"},
		{"llm.c", []any{"total_batch_size", 65}, "total_batch_size"},
		{"llm.c", []any{"T", 512, "total_batch_size", nil}, "needs 2049"},
		{"llm.c", []any{"input_bin", "text/*.bin"}, "reads llmc files"},
		{"llm.c-python", []any{"overfit_single_batch", 1}, "overfit_single_batch"},
		{"olmo", []any{"fast_forward_batches", 10}, "fast_forward_batches"},
		{"olmo", []any{"paths", "${path.glob:*.npy}"}, "does not expand"},
		{"olmo-core", []any{"dtype", nil}, "dtype is missing"},
		{"olmo-core", []any{"dataset", table{"source_mixture_config": table{"max_tokens": 9}}}, "source_mixture_config"},
		{"olmo-core", []any{"global_batch_size", 100}, "in tokens"},
	} {
		_, err := replay(t, c.spec(test.trainer, with(soundRuns[test.trainer], test.changes...)))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %v: got %v, want %q", test.trainer, test.changes, err, test.want)
		}
	}
}

// Whatever one setting holds, a run is refused or its first and last steps can be read.
func TestAbsurdValues(t *testing.T) {
	c := newCorpus(t)
	for trainer, sound := range soundRuns {
		for name := range sound {
			for _, value := range []any{nil, 0, -1, 1, 2_147_483_647, 1e30, "x", []any{}, true} {
				if run, err := replay(t, c.spec(trainer, with(sound, name, value)), func(r *order.Resources) { r.Memory = 1 << 20 }); err == nil {
					if len(run.Step(run.First)) == 0 || len(run.Step(run.Last())) == 0 {
						t.Errorf("%s with %s = %v has an empty step", trainer, name, value)
					}
				} else if strings.Contains(err.Error(), "unexpected failure") {
					t.Errorf("%s with %s = %v: %v", trainer, name, value, err)
				}
			}
		}
	}
}

func TestADamagedSourceIsRefused(t *testing.T) {
	c := newCorpus(t)
	if err := os.Truncate(filepath.Join(c.folder, "b.bin"), 100); err != nil {
		t.Fatal(err)
	}
	if _, err := replay(t, c.spec("megatron", megatronRun)); err == nil || !strings.Contains(err.Error(), "source b cannot be replayed") {
		t.Error(err)
	}
}

const megatronLog = `using world size: 2, data-parallel size: 2
 0: ------------------------ arguments ------------------------
 0:   data_parallel_size .............................. 2
 0:   data_path ....................................... ['0.5', 'a', '0.3', 'b', '0.2', 'c']
 0:   fim_data ........................................ False
 0:   global_batch_size ............................... 8
 0:   iterations_to_skip .............................. []
 0:   micro_batch_size ................................ 2
 0:   rampup_batch_size ............................... None
 0:   seed ............................................ 1234
 0:   seq_length ...................................... 16
 0:   split ........................................... 969, 30, 1
 0:   train_data_path ................................. None
 0:   train_iters ..................................... 40
 0:   train_samples ................................... None
 0: -------------------- end of arguments ---------------------
 0: > setting the seed ... 99
`

func TestSettingsAsPeopleHaveThem(t *testing.T) {
	c := newCorpus(t)
	storagetest.Write(t, c.folder, map[string][]byte{
		"train.log":    []byte(megatronLog + megatronLog),
		"windows.log":  []byte("\ufeff" + strings.ReplaceAll(megatronLog, "\n", "\r\n")),
		"restarts.log": []byte(strings.Replace(megatronLog, "1234", "7", 1) + megatronLog),
		"blend.txt":    []byte("0.5 a\n0.3 b\n0.2 c\n"),
		"blend.json":   []byte(`{"train": "0.5 a 0.3 b 0.2 c", "valid": null}`),
		"model.yml":    []byte("{\n  # Sizes\n  \"seq-length\": 99,\n  \"seq-length\": 16,\n  \"pipe-parallel-size\": 1, \"model-parallel-size\": 2,\n  \"train_micro_batch_size_per_gpu\": 2,\n \"train-iters\": 40,\n}\n"),
		"data.yml":     []byte("train-data-paths: [a, b]\nglobal_num_gpus: 4\n"),
		"neox.log": []byte("  seq_length ...................... 16..........................updated\n  train_data_paths ................ ['a', 'b']updated\n" +
			"  train_batch_size ................ 4...........................updated\n  train_micro_batch_size_per_gpu .. 2...........................updated\n" +
			"  train_iters ..................... 40..........................updated\n  pack_impl ....................... packed......................default\n"),
		"args.json": []byte("{\n\t\"per_device_train_batch_size\": 3, \"data_seed\": null, \"max_steps\": -1, \"num_train_epochs\": 3.0, \"learning_rate\": 5e-05,\n" +
			"\t\"accelerator_config\": {\"split_batches\": false, \"dispatch_batches\": null, \"even_batches\": true}, \"parallelism_config\": null}"),
		"sft.yaml":        []byte("dataset_name: rows.idx\nper_device_train_batch_size: 3\nmax_length: 10\npacking: false\n"),
		"accelerate.yaml": []byte("num_machines: 1\nnum_processes: 2\n"),
		"core09.log":      []byte(strings.Replace(megatronLog, " 0:   seed", " 0:   renormalize_blend_weights ... True\n 0:   seed", 1)),
		"small.py":        []byte("dataset = 'text' # the folder\nn_layer = 1\nn_embd = 6\nblock_size = 3 * 4\nbatch_size = 3\ngradient_accumulation_steps = 4\neval_interval = 4\neval_iters = 3\n"),
		"text/meta.pkl":   []byte("\x80\x04}\x8c\x0avocab_sizeKAs."),
		"olmo.yaml":       []byte("seed: 6198\nmodel:\n  max_sequence_length: 16\ndata:\n  seed: null\n  drop_last: true\n  paths:\n  - p0.npy\n  - p1.npy\nglobal_train_batch_size: 6\nmax_duration: 2ep\n"),
		"core.json": []byte(`{"dataset": {"paths": ["p0.npy", "p1.npy"], "sequence_length": 16, "tokenizer": {"vocab_size": 50280}, "_CLASS_": "olmo_core.data.NumpyFSLDatasetConfig"},
			"data_loader": {"global_batch_size": 96, "seed": 3}, "trainer": {"max_duration": {"value": 2, "unit": "epochs"}}}`),
	})
	const sizes = " --seq-length=16 --train-iters 40 --global-batch-size 8 --micro-batch-size 2 --data-parallel-size 2"
	for _, test := range []struct {
		trainer, from, flags string
		table, same          table
	}{
		{trainer: "megatron", from: "train.log"},
		{trainer: "megatron", from: "windows.log"},
		{trainer: "megatron", from: "restarts.log", table: table{"seed": 1234}},
		{trainer: "megatron", flags: "--data-args-path blend.txt" + sizes},
		{trainer: "megatron", flags: `--data-path "0.5 a.bin 0.3 b 0.2 c"` + sizes},
		{trainer: "megatron", flags: "--per-split-data-args-path blend.json" + sizes, same: table{"split": "1,0,0"}},
		{trainer: "megatron", flags: `torchrun --nproc_per_node 8 --nnodes 1 pretrain_gpt.py --tensor-model-parallel-size 4 --lr 1.5e-4 --bf16 \
			--seq-length 16 --train-iters 40 --micro-batch-size 2 --global-batch-size 8 --seed 1 --seed 1234 --min-lr -1 \
			--data-path 0.5 a 0.3 b 0.2 c --split 969,30,1 --vocab-file vocab.json # the end`},
		{trainer: "gpt-neox", from: "model.yml data.yml"},
		{trainer: "gpt-neox", from: "neox.log"},
		{trainer: "gpt-neox", flags: "./deepy.py train.py model.yml data.yml"},
		{trainer: "hf-trainer", from: "args.json", table: table{"train_dataset": "rows.idx", "world-size": 2}},
		{trainer: "hf-trainer", flags: "accelerate launch --num_processes 2 run.py --train_file rows.idx --per_device_train_batch_size 3 --group_by_length False"},
		{trainer: "trl-sft", flags: "accelerate launch --config_file accelerate.yaml sft.py --config sft.yaml"},
		{trainer: "megatron", from: "core09.log", same: table{"version": "0.9", "renormalize_blend_weights": true}},
		{trainer: "nanogpt", flags: "torchrun --standalone --nproc_per_node=2 train.py small.py --max_iters=13 --dropout=0.2 --device=cuda"},
		{trainer: "llm.c", flags: "mpirun -np 2 ./train_gpt2cu -i shard_*.bin -b 2 -t 8 -d 64 -x 70 -l 0.0006"},
		{trainer: "olmo", from: "olmo.yaml", table: table{"world_size": 2}},
		{trainer: "olmo", flags: "torchrun --nproc_per_node=2 scripts/train.py olmo.yaml --data.seed=5", same: table{"seed": 5}},
		{trainer: "olmo-core", from: "core.json", table: table{"dp_world_size": 2}},
	} {
		spec := order.Spec{Trainer: test.trainer, From: strings.Fields(test.from), Flags: settings.SplitCommand(test.flags), Table: test.table, Folder: c.folder}
		same := with(soundRuns[test.trainer])
		for name, value := range test.same {
			same[name] = value
		}
		if !slices.Equal(transcript(mustReplay(t, spec)), transcript(mustReplay(t, c.spec(test.trainer, same)))) {
			t.Errorf("%+v gives another order than its table", test)
		}
	}
	_, err := replay(t, order.Spec{Trainer: "megatron", From: []string{"restarts.log"}, Folder: c.folder})
	if err == nil || !strings.Contains(err.Error(), `seed as "7" and later as "1234"`) {
		t.Errorf("a log with two seeds: %v", err)
	}
}

func TestARepeatedPrefixIsOneSource(t *testing.T) {
	run := mustReplay(t, newCorpus(t).spec("megatron", with(megatronRun, "data_path", []any{1, "a", 2, "b", 1, "a"}, "split", "1")))
	if a := run.Sources[0]; len(run.Sources) != 2 || a.Weight != 0.5 || a.Held != a.Data.Tokens() {
		t.Errorf("%+v", run.Sources)
	}
}
