package export

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"laltweb/internal/dataset"
	"laltweb/internal/format/formattest"
	"laltweb/internal/format/megatron"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

// filesOf returns the content of each file of an export.
func filesOf(t *rapid.T, in Input, options Options, name string) map[string][]byte {
	t.Helper()
	plan, err := Prepare(t.Context(), in, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, file := range plan.Output(name, 1<<20, nil).Files {
		var out bytes.Buffer
		if err := file.Write(t.Context(), &out); err != nil || file.size != 0 && file.size != int64(out.Len()) {
			t.Fatalf("%s: %d bytes for %d promised: %v", file.Name, out.Len(), file.size, err)
		}
		files[file.Name] = out.Bytes()
	}
	return files
}

// A document is its sentences' ids.
type document [][]int32

// megatronPair spells the files out, as Megatron's own builder writes them.
func megatronPair(stem string, documents []document) map[string][]byte {
	var ids, lengths []int32
	var starts []int64
	table := []int64{0}
	for _, d := range documents {
		for _, sentence := range d {
			starts, lengths, ids = append(starts, 4*int64(len(ids))), append(lengths, int32(len(sentence))), append(ids, sentence...)
		}
		table = append(table, int64(len(lengths)))
	}
	header, _ := binary.Append([]byte("MMIDIDX\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x04"), binary.LittleEndian, []int64{int64(len(lengths)), int64(len(table))})
	return map[string][]byte{
		stem + ".bin": append([]byte{}, tensor.Bytes(ids)...),
		stem + ".idx": slices.Concat(header, tensor.Bytes(lengths), tensor.Bytes(starts), tensor.Bytes(table)),
	}
}

func TestMegatronKeepsItsDocuments(tb *testing.T) {
	rapid.Check(tb, func(t *rapid.T) {
		sentences := rapid.SliceOfN(rapid.SliceOfN(rapid.Int32Range(0, 9), 1, 4), 0, 3)
		documents := rapid.SliceOf(rapid.Map(sentences, func(s [][]int32) document { return s })).Draw(t, "documents")
		documents = slices.Insert(documents, len(documents)/2, document{{1}})
		source := megatronPair("a", documents)
		d, err := formattest.Open(tb, megatron.Probe, formattest.Defaults(), storagetest.Memory(tb, source).File("a.bin"))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(source, filesOf(t, Input{Data: d}, Options{Format: "megatron"}, "a")); diff != "" {
			t.Fatal("unfiltered: ", diff)
		}

		in, limit := Input{Data: d, Selection: dataset.NewSelection(d.Len())}, rapid.Int64Range(1, 30).Draw(t, "shard tokens")
		var shards [][]document
		var index, inShard int64
		for _, whole := range documents {
			var kept document
			for _, sentence := range whole {
				if index == 0 || rapid.Bool().Draw(t, "kept") {
					in.Selection.Add(index)
					kept = append(kept, sentence)
				}
				index++
			}
			if tokens := int64(len(slices.Concat(kept...))); kept != nil {
				if inShard += tokens; shards == nil || inShard > limit {
					shards, inShard = append(shards, nil), tokens
				}
				shards[len(shards)-1] = append(shards[len(shards)-1], kept)
			}
		}
		want := map[string][]byte{}
		for i, shard := range shards {
			maps.Copy(want, megatronPair(fmt.Sprintf("b-%05d-of-%05d_text_document", i, len(shards)), shard))
		}
		if diff := cmp.Diff(want, filesOf(t, in, Options{Format: "megatron", ShardTokens: limit}, "b_text_document.bin")); diff != "" {
			t.Fatal(diff)
		}
	})
}
