package checks

import (
	"math/rand/v2"
	"slices"
	"testing"

	"laltweb/internal/chat/chattest"
	"laltweb/internal/dataset"
)

func TestMaskFaultsInRowsCutFromOneStream(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		if !slices.Contains([]string{"llama3", "gemma", "deepseek"}, w.Family) {
			return // The others do not show where a conversation starts.
		}
		for _, name := range []string{"nothing trained", "ends masked"} {
			var stream conversation
			for i, c := range randomConversations(w, r, 200) {
				if i%5 == 0 {
					plants[name].spoil(w, &c)
				}
				stream.ids, stream.labels = append(stream.ids, c.ids...), append(stream.labels, c.labels...)
			}
			samples, labels := slices.Collect(slices.Chunk(stream.ids, 700)), slices.Collect(slices.Chunk(stream.labels, 700))
			o := analyze(t, resources(nil, 1<<20), opened(t, w, labelled(t, samples, labels, nil)))
			if counts := o.counts(); !o.IsStream() || len(counts) != 1 || counts[plants[name].code] == 0 {
				t.Errorf("%s: got %v", name, counts)
			}
		}
	})
}

func TestTrainedPadding(t *testing.T) {
	samples := rows{{bos, 5, 6, 7, eos, eos, eos}, {eos, eos, bos, 5, 7, 6, eos}, {bos, 6, 5, 7, 8, 9, eos}, {bos, 7, 5, 6, eos, eos, eos}}
	attention := rows{{1, 1, 1, 1, 1, 0, 0}, {0, 0, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, 1, 0}, {1, 1, 1, 1, 1, 0, 0}}
	labels := append(slices.Clone(samples[:3]), []int64{bos, 7, 5, 6, eos, masked, masked})
	o := analyze(t, resources(nil, 1<<20), dataset.New([]*dataset.Shard{labelled(t, samples, labels, attention)}, tokenizer(t)))
	same(t, "samples", []int64{0, 1}, o.named(t, "padding_trained"))
}

func TestAShardThatLacksTheMask(t *testing.T) {
	first := rows{doc(5, 6), doc(6, 7)}
	d := dataset.New([]*dataset.Shard{labelled(t, first, first, nil), labelled(t, rows{doc(7, 8)}, nil, nil)}, tokenizer(t))
	same(t, "in a blend of token files", map[string]int64{}, analyze(t, resources(nil, 1<<20), d).counts())
	d.Shards[0].Mask.Columns = []string{"labels"}
	same(t, "samples", []int64{2}, analyze(t, resources(nil, 1<<20), d).named(t, "bad_labels"))
}
