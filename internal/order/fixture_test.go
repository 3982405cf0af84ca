package order_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/headerless"
	"laltweb/internal/format/llmc"
	"laltweb/internal/format/megatron"
	"laltweb/internal/format/parquet"
	"laltweb/internal/order"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

type table = map[string]any

// with returns a copy of a table with some names and values added.
func with(base table, pairs ...any) table {
	merged := table{}
	for name, value := range base {
		merged[name] = value
	}
	for pair := range slices.Chunk(pairs, 2) {
		merged[pair[0].(string)] = pair[1]
	}
	return merged
}

// replay builds a run whose datasets are named by their paths below the spec's
// folder. It opens them without the catalog, which keeps this package quick to
// compile for another architecture.
func replay(t *testing.T, spec order.Spec, adjust ...func(*order.Resources)) (*order.Run, error) {
	t.Helper()
	store := storage.NewStore()
	t.Cleanup(store.Close)
	snapshot := store.Snapshot(t.Context())
	plan, err := order.NewPlan(snapshot, spec)
	if err != nil {
		return nil, err
	}
	resources, opened := order.Resources{Snapshot: snapshot, Memory: 1 << 28}, map[*storage.File]order.File{}
	for _, input := range plan.Inputs {
		match, err := snapshot.Match(input.Path)
		if err != nil {
			return nil, err
		}
		var files []order.File
		for _, entry := range match.Entries {
			file := entry.Folder.File(entry.Name)
			if _, ok := opened[file]; !ok {
				name, _ := filepath.Rel(spec.Folder, strings.TrimSuffix(file.Path(), ".idx"))
				opened[file] = order.File{Dataset: filepath.ToSlash(name), Data: open(t, file, input.DType)}
			}
			files = append(files, opened[file])
		}
		resources.Files = append(resources.Files, files)
	}
	for _, change := range adjust {
		change(&resources)
	}
	return plan.Build(t.Context(), resources)
}

func withoutCache(resources *order.Resources) { resources.Snapshot = nil }

func mustReplay(t *testing.T, spec order.Spec, adjust ...func(*order.Resources)) *order.Run {
	t.Helper()
	run, err := replay(t, spec, adjust...)
	if err != nil {
		t.Fatalf("%s %v: %v", spec.Trainer, spec.Table, err)
	}
	return run
}

func open(t *testing.T, file *storage.File, dtype tensor.DType) *dataset.Dataset {
	t.Helper()
	head, _ := file.Head(format.HeadSize)
	member := format.Member{Path: file.Name()}
	for _, probe := range []format.Probe{megatron.Probe, llmc.Probe, parquet.Probe, headerless.Probe} {
		if member.Header == nil && member.Err == nil {
			member.Header, member.Err = probe(&format.Candidate{File: file, Head: head, Named: true, Shared: new(sync.Map)})
		}
	}
	if member.Err != nil {
		t.Fatal(member.Err)
	}
	// Flat files are cut into samples that have nothing to do with the rows.
	opener := format.Opener{Settings: format.Settings{
		DType: dtype, SeqLen: 37, Separator: vocab.None, BOS: vocab.None, EOS: vocab.None, Pad: vocab.None, Column: "input_ids",
	}}
	plan, err := opener.Plan(t.Context(), []format.Member{member})
	if err != nil {
		t.Fatal(err)
	}
	shards, err := opener.Open(t.Context(), []format.Member{member}, plan)
	if err != nil {
		t.Fatal(err)
	}
	return dataset.New(shards, datasettest.NoTokenizer)
}

// tokensOf reads a row.
func tokensOf(t *testing.T, run *order.Run, row order.Row) (tokens []int64) {
	t.Helper()
	var samples []dataset.Sample
	for _, piece := range row.Pieces {
		samples = append(samples, run.Sources[row.Source].Data.Find(piece.Index, piece.Start, piece.End-piece.Start))
	}
	if err := new(dataset.Reader).Read(samples, dataset.Extras{}); err != nil {
		t.Fatal(err)
	}
	for _, sample := range samples {
		tokens = append(tokens, sample.Tokens...)
	}
	return tokens
}

// transcript spells out every row of a run.
func transcript(run *order.Run) (lines []string) {
	for step := run.First; step <= run.Last(); step++ {
		for _, row := range run.Step(step) {
			lines = append(lines, fmt.Sprint(step, row.Micro, row.Rank, run.Sources[row.Source].Name, row.Pieces))
		}
	}
	return lines
}

// A corpus is a folder of small files for every trainer. No id occurs twice in it, so ids tell where a row is from.
type corpus struct {
	folder string
	// Samples are those of the indexed files, and Streams the tokens of the flat ones.
	Samples map[string][][]int64
	Streams map[string][]int64
}

func newCorpus(t *testing.T) corpus {
	t.Helper()
	c := corpus{t.TempDir(), map[string][][]int64{}, map[string][]int64{}}
	files, random, next := map[string][]byte{}, rand.New(rand.NewPCG(1, 2)), int64(0)
	fresh := func(n int) []int64 {
		ids := make([]int64, n)
		for i := range ids {
			ids[i], next = next, next+1
		}
		return ids
	}
	for i, name := range []string{"a", "b", "c", "rows", "shuffled"} {
		for range 101 - 20*i {
			length := []int{random.IntN(60), random.IntN(25), random.IntN(90), 1 + random.IntN(30), 9}[i]
			c.Samples[name] = append(c.Samples[name], fresh(length))
		}
		files[name+".bin"], files[name+".idx"] = encodeMegatron(c.Samples[name])
	}
	for _, name := range []string{"shard_10.bin", "shard_2.bin", "shard_3.bin", "text/train.bin", "text/val.bin", "p0.npy", "p1.npy"} {
		c.Streams[name] = fresh(300 + random.IntN(500))
		if strings.HasPrefix(name, "shard") {
			files[name] = datasettest.Encode(tensor.Int32, append([]int64{20240520, 1, int64(len(c.Streams[name]))}, make([]int64, 253)...)...)
		}
		files[name] = append(files[name], datasettest.Encode(tensor.Uint16, c.Streams[name]...)...)
	}
	if next > math.MaxUint16 {
		t.Fatal("the ids do not fit their type")
	}
	storagetest.Write(t, c.folder, files)
	return c
}

func (c corpus) spec(trainer string, settings table) order.Spec {
	return order.Spec{Trainer: trainer, Table: settings, Folder: c.folder}
}

func encodeMegatron(samples [][]int64) (bin, idx []byte) {
	var lengths, starts, documents []int64
	for i, sample := range samples {
		lengths, starts, documents = append(lengths, int64(len(sample))), append(starts, int64(len(bin))), append(documents, int64(i))
		bin = append(bin, datasettest.Encode(tensor.Uint16, sample...)...)
	}
	n := int64(len(samples))
	idx = append(binary.LittleEndian.AppendUint64([]byte("MMIDIDX\x00\x00"), 1), 8)
	return bin, slices.Concat(idx, datasettest.Encode(tensor.Int64, n, n+1), datasettest.Encode(tensor.Int32, lengths...),
		datasettest.Encode(tensor.Int64, slices.Concat(starts, documents, []int64{n})...))
}

// A sound table for each trainer, on a corpus.
var (
	megatronRun = table{"data_path": []any{0.5, "a", 0.3, "b", 0.2, "c"}, "seq_length": 16, "train_iters": 40, "global_batch_size": 8, "micro_batch_size": 2, "data_parallel_size": 2}
	neoXRun     = table{"train_data_paths": []any{"a", "b"}, "seq_length": 16, "train_iters": 40, "train_micro_batch_size_per_gpu": 2, "data_parallel_size": 2}
	pythiaRun   = table{"data_path": "shuffled", "seq_length": 8, "train_batch_size": 4, "train_iters": 5}
	hfRun       = table{"train_dataset": "rows.idx", "per_device_train_batch_size": 3, "world_size": 2}
	nanoGPTRun  = table{"dataset": "text", "meta_vocab_size": 65, "n_layer": 1, "n_embd": 6, "block_size": 12, "batch_size": 3, "gradient_accumulation_steps": 4, "eval_interval": 4, "eval_iters": 3, "max_iters": 13, "world_size": 2}
	llmcRun     = table{"input_bin": "shard_*.bin", "B": 2, "T": 8, "total_batch_size": 64, "num_processes": 2, "steps": 70}
	olmoRun     = table{"paths": []any{"p0.npy", "p1.npy"}, "max_sequence_length": 16, "global_train_batch_size": 6, "drop_last": true, "epochs": 2, "world_size": 2}
	olmoCoreRun = table{"paths": []any{"p0.npy", "p1.npy"}, "dtype": "uint16", "sequence_length": 16, "global_batch_size": 96, "seed": 3, "epochs": 2, "dp_world_size": 2}

	soundRuns = map[string]table{
		"megatron": megatronRun, "gpt-neox": neoXRun, "pythia": pythiaRun, "hf-trainer": hfRun, "trl-sft": with(hfRun, "max_length", 10),
		"nanogpt": nanoGPTRun, "llm.c": llmcRun, "llm.c-python": llmcRun, "olmo": olmoRun, "olmo-core": olmoCoreRun,
	}
)
