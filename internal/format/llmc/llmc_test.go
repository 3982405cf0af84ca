package llmc

import (
	"slices"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/tensor"
)

type testCase = formattest.Case

func i32(values ...int64) []byte { return datasettest.Encode(tensor.Int32, values...) }

func shard(magic, version int64, dtype tensor.DType, samples ...[]int64) formattest.Files {
	tokens := slices.Concat(samples...)
	return formattest.Files{"a.bin": slices.Concat(i32(magic, version, int64(len(tokens))), make([]byte, 1012), datasettest.Encode(dtype, tokens...))}
}

var (
	samples = [][]int64{{4, 5}, {50256, 1, 2}, {50256}, {50256, 3}}
	good    = shard(20240520, 1, tensor.Uint16, samples...)
)

func TestOpen(t *testing.T) {
	llama := [][]int64{{128000, 70000, 128001}, {128000, 9}}
	cases := map[string]testCase{
		"GPT-2": {Files: good, Want: samples, Check: func(t *testing.T, d *dataset.Dataset) {
			if s := d.Shards[0]; !s.CutStart || !s.CutEnd || s.Unit != dataset.Document {
				t.Errorf("layout is %+v", s.Layout)
			}
		}},
		"Llama 3": {Files: shard(20240801, 7, tensor.Uint32, llama...), Set: func(s *format.Settings) { s.BOS, s.EOS = 128000, 128001 }, Want: llama},
		"another tokenizer": {
			Files: shard(20240520, 1, tensor.Uint16, []int64{7, 2, 8}), Set: func(s *format.Settings) { s.EOS = 2 }, Want: [][]int64{{7}, {2, 8}},
		},
		"--separator":  {Files: good, Set: func(s *format.Settings) { s.Separator = 2 }, Want: [][]int64{{4, 5, 50256, 1}, {2, 50256, 50256, 3}}},
		"--seq-len":    {Files: good, Set: func(s *format.Settings) { s.SeqLen = 5 }, Want: [][]int64{{4, 5, 50256, 1, 2}, {50256, 50256, 3}}},
		"--dtype":      {Files: good, Set: func(s *format.Settings) { s.DType = tensor.Uint32 }, Want: samples},
		"empty":        {Files: shard(20240520, 1, tensor.Uint16)},
		"cut":          {Files: good.Cut("a.bin", 1033), Want: samples[:1], Problem: "calls for 1040 bytes, but 1033 are present, and sample 1 is"},
		"cut header":   {Files: good.Cut("a.bin", 100), Problem: "needs 1024 bytes; 100 are present"},
		"negative":     {Files: good.Patch("a.bin", 8, i32(-5)), Problem: "negative (-5)"},
		"joined":       {Files: good.Patch("a.bin", 1040, good["a.bin"]), Want: samples, Fault: "trailing_bytes: 1040 bytes from byte 1040"},
		"version":      {Files: good.Patch("a.bin", 4, i32(7)), Err: "version 7"},
		"weights":      {Files: good.Patch("a.bin", 0, i32(20240326)), Err: "llm.c model weights, not a dataset"},
		"a close miss": {Files: good.Patch("a.bin", 0, i32(20240521)), Err: "another format"},
	}
	for name, c := range cases {
		c.Open = "a.bin"
		cases[name] = c
	}
	formattest.Run(t, Probe, cases)
}

func TestCutEverywhere(t *testing.T) {
	formattest.CutEverywhere(t, Probe, testCase{Files: good, Open: "a.bin", Want: samples}, "a.bin")
}

func FuzzOpen(f *testing.F) { formattest.Fuzz(f, Probe, testCase{Files: good, Open: "a.bin"}) }
