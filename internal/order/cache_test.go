package order_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/npy"
	"laltweb/internal/order"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

func encodeArray(dtype tensor.DType, values []int64) []byte {
	return append(npy.AppendHeader(nil, dtype, int64(len(values))), datasettest.Encode(dtype, values...)...)
}

func ascending(n int) (numbers []int64) {
	for i := range n {
		numbers = append(numbers, int64(i))
	}
	return numbers
}

// unshuffledIndexes returns the cached indexes of one epoch in which nothing is shuffled, which no seed gives.
func unshuffledIndexes(sequences [][]int64, seqLength int, documents, samples, shuffle string) map[string][]byte {
	var starts []int64
	position := 0
	for number, sequence := range sequences {
		for offset := range sequence {
			if position%seqLength == 0 {
				starts = append(starts, int64(number), int64(offset))
			}
			position++
		}
	}
	return map[string][]byte{
		documents: encodeArray(tensor.Int32, ascending(len(sequences))),
		samples:   encodeArray(tensor.Int32, starts),
		shuffle:   encodeArray(tensor.Uint32, ascending(len(starts)/2-1)),
	}
}

func megatronDescription(path string, samples int) table {
	return table{"dataset_path": path, "num_samples": samples, "index_split": "train", "random_seed": 1234, "sequence_length": 16, "split": "1,0,0"}
}

func megatronCache(sequences [][]int64, stem string, description table) map[string][]byte {
	files := unshuffledIndexes(sequences, 16, stem+"document_index.npy", stem+"sample_index.npy", stem+"shuffle_index.npy")
	files[stem+"description.txt"], _ = json.Marshal(description)
	return files
}

func TestCachedIndexes(t *testing.T) {
	const stem = "cache/0f-GPTDataset-train-"
	sequences := newCorpus(t).Samples["a"]
	single := with(megatronRun, "data_path", "a", "split", "1,0,0", "train_iters", 2, "data_cache_path", "cache")
	own := megatronDescription("/old/place/a", 16)
	cut := megatronCache(sequences, stem, own)
	cut[stem+"shuffle_index.npy"] = cut[stem+"shuffle_index.npy"][:200]
	reversed := slices.Clone(sequences)
	slices.Reverse(reversed)
	neoX := func(stem string) map[string][]byte {
		return unshuffledIndexes(sequences, 16, stem+"doc_idx.npy", stem+"sample_idx.npy", stem+"shuffle_idx.npy")
	}
	shortNeoX := with(neoXRun, "train_data_paths", "a", "train_iters", 2)
	for name, test := range map[string]struct {
		trainer  string
		settings table
		files    map[string][]byte
		used     bool
		says     string
	}{
		"in data_cache_path":         {"megatron", single, megatronCache(sequences, stem, own), true, "disagree with the settings; they are used"},
		"beside the data":            {"megatron", without(single, "data_cache_path"), megatronCache(sequences, "a/cache/GPTDataset_indices/0f-GPTDataset-", own), true, "they are used"},
		"of another seed":            {"megatron", single, megatronCache(sequences, stem, with(own, "random_seed", 7)), false, "seed 7, not 1234"},
		"of another file":            {"megatron", single, megatronCache(sequences, stem, with(own, "dataset_path", "b")), false, ""},
		"cut short":                  {"megatron", single, cut, false, "damaged"},
		"of the data before it grew": {"megatron", single, megatronCache(sequences[:50], stem, with(own, "dataset_path", "a")), true, "they are used"},
		"GPT-NeoX's, another split":  {"gpt-neox", with(without(shortNeoX, "train_data_paths"), "data_path", "a", "split", "1,1,0"), neoX("a_train_indexmap_8ns_16sl_1234s_"), true, "they are used"},
		"of too little data":         {"megatron", with(single, "data_path", "1 a"), megatronCache(sequences[:4], stem, with(own, "dataset_path", "a", "num_samples", 17)), false, "refused: the blend asks a for more"},
		"of other data":              {"megatron", single, megatronCache(reversed, stem, own), false, "refused: the trainer's cached indexes for a do not fit"},
		"GPT-NeoX's":                 {"gpt-neox", shortNeoX, neoX("a_train_0_indexmap_9ns_16sl_1234s_packedpi_ac_"), true, "they are used"},
		"GPT-NeoX 1.0's":             {"gpt-neox", shortNeoX, neoX("a_train_0_indexmap_9ns_16sl_1234s_"), true, "they are used"},
		"GPT-NeoX's, another seed":   {"gpt-neox", shortNeoX, neoX("a_train_0_indexmap_9ns_16sl_7s_"), false, "another run's"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCorpus(t)
			storagetest.Write(t, c.folder, test.files)
			spec := c.spec(test.trainer, test.settings)
			run, err := replay(t, spec)
			if err != nil {
				if !strings.Contains("refused: "+err.Error(), test.says) || !strings.HasPrefix(test.says, "refused") {
					t.Fatal(err)
				}
				return
			}
			if notes := strings.Join(run.Assumed, "\n"); !strings.Contains(notes, test.says) || test.says == "" && strings.Contains(notes, "cached") {
				t.Errorf("assumed %q, want %q", notes, test.says)
			}
			inFileOrder := slices.Equal(tokensOf(t, run, run.Step(1)[1]), slices.Concat(sequences...)[16:33])
			if rebuilt := slices.Equal(transcript(run), transcript(mustReplay(t, spec, withoutCache))); inFileOrder != test.used || rebuilt == test.used {
				t.Errorf("follows the cache: %v; follows the settings: %v", inFileOrder, rebuilt)
			}
		})
	}
}

func TestACachedBlendIsUsed(t *testing.T) {
	c := newCorpus(t)
	description, _ := json.Marshal(table{
		"datasets": []table{megatronDescription("a", 5), megatronDescription("b", 5)}, "weights": []float64{0.5, 0.5}, "size": 8,
	})
	storagetest.Write(t, c.folder, map[string][]byte{
		"cache/0f-BlendedDataset-train-description.txt":          description,
		"cache/0f-BlendedDataset-train-dataset_index.npy":        encodeArray(tensor.Int16, []int64{1, 1, 1, 1, 0, 0, 0, 0}),
		"cache/0f-BlendedDataset-train-dataset_sample_index.npy": encodeArray(tensor.Int64, []int64{0, 1, 2, 3, 0, 1, 2, 3}),
	})
	spec := c.spec("megatron", with(megatronRun, "data_path", "1 a 1 b", "split", "1,0,0", "train_iters", 1, "data_cache_path", "cache"))
	run, rebuilt := mustReplay(t, spec), mustReplay(t, spec, withoutCache).Step(1)
	for i, row := range run.Step(1) {
		if want := rebuilt[[]int{1, 3, 5, 7, 0, 2, 4, 6}[i]]; row.Source != want.Source || !slices.Equal(row.Pieces, want.Pieces) {
			t.Errorf("row %d is %v, want %v", i, row, want)
		}
	}
	if !strings.Contains(strings.Join(run.Assumed, "\n"), "the blend disagree") {
		t.Error(run.Assumed)
	}
}

// instancesOf returns the numbers of the instances in some steps of an OLMo run.
func instancesOf(t *testing.T, c corpus, run *order.Run, first, last int64) (numbers []int64) {
	p0, p1 := c.Streams["p0.npy"], c.Streams["p1.npy"]
	tokens := slices.Concat(p0[:len(p0)/16*16], p1)
	for step := first; step <= last; step++ {
		for _, row := range run.Step(step) {
			numbers = append(numbers, int64(slices.Index(tokens, tokensOf(t, run, row)[0])/16))
		}
	}
	return numbers
}

func TestOLMoOverwritesItsCacheEachEpoch(t *testing.T) {
	c := newCorpus(t)
	twoEpochs := mustReplay(t, c.spec("olmo", olmoRun))
	perEpoch := twoEpochs.Steps / 2
	first, second := instancesOf(t, c, twoEpochs, 1, perEpoch), instancesOf(t, c, twoEpochs, perEpoch+1, 2*perEpoch)
	for _, test := range []struct{ cached, want []int64 }{{second, first}, {ascending(len(first)), ascending(len(first))}} {
		storagetest.Write(t, c.folder, map[string][]byte{"out/train_data/global_indices.npy": datasettest.Encode(tensor.Uint32, test.cached...)})
		run := mustReplay(t, c.spec("olmo", with(olmoRun, "epochs", 1, "save_folder", "out")))
		if got := instancesOf(t, c, run, 1, perEpoch); !slices.Equal(got, test.want) {
			t.Errorf("with %v cached, the order is %v", test.cached, got)
		}
	}
}

func TestOLMoCoreCachesEachEpoch(t *testing.T) {
	c := newCorpus(t)
	total := len(c.Streams["p0.npy"])/16 + len(c.Streams["p1.npy"])/16
	storagetest.Write(t, c.folder, map[string][]byte{
		fmt.Sprintf("work/dataset-0f/global_indices_dataset_size%d_epoch2_seed3_v1.npy", total): datasettest.Encode(tensor.Uint32, ascending(total)...),
	})
	run := mustReplay(t, c.spec("olmo-core", with(olmoCoreRun, "work_dir", "work")))
	if slices.IsSorted(instancesOf(t, c, run, 1, run.Steps/2)) || !slices.IsSorted(instancesOf(t, c, run, run.Steps/2+1, run.Steps)) {
		t.Error("only the second epoch should follow the cache:", run.Assumed)
	}
}

// Blends often have files of one name in different folders, and only some may be cached.
func TestTheCacheOfANamesakeIsNotUsed(t *testing.T) {
	c := newCorpus(t)
	storagetest.Write(t, c.folder, megatronCache(c.Samples["b"], "cache/0f-GPTDataset-train-", megatronDescription("/elsewhere/a", 16)))
	spec := c.spec("megatron", with(megatronRun, "data_path", filepath.Join(c.folder, "a"), "split", "1,0,0", "train_iters", 2, "data_cache_path", "cache"))
	if !slices.Equal(transcript(mustReplay(t, spec)), transcript(mustReplay(t, spec, withoutCache))) {
		t.Error("the order follows it")
	}
}
