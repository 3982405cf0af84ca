package litpkds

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

const bos, eos = 1, 2

func u64(v int64) []byte { return datasettest.Encode(tensor.Uint64, v) }

func packed(samples ...[]int64) formattest.Files {
	tokens := slices.Concat(samples...)
	return formattest.Files{"a.bin": slices.Concat([]byte(magic), u64(1), []byte{8}, u64(int64(len(tokens))), datasettest.Encode(tensor.Uint16, tokens...))}
}

func llama(s *format.Settings) { s.BOS, s.EOS = bos, eos }

// filled expects samples back as given, and the last few to be unjudged.
func filled(set func(*format.Settings), unjudged int, samples ...[]int64) testCase {
	return testCase{Files: packed(samples...), Open: "a.bin", Set: set, Want: samples, Check: func(t *testing.T, d *dataset.Dataset) {
		var want []dataset.Run
		if unjudged > 0 {
			want = []dataset.Run{{First: d.Len() - int64(unjudged), End: d.Len()}}
		}
		if got := d.Shards[0].Unjudged; !slices.Equal(got, want) {
			t.Errorf("unjudged are %v, want %v", got, want)
		}
	}}
}

func TestFiller(t *testing.T) {
	type ids = []int64
	nines := slices.Repeat(ids{9}, 20)
	formattest.Run(t, Probe, map[string]testCase{
		"BOS after EOS":       filled(llama, 1, ids{7, eos}, ids{8, eos}, ids{bos, bos, bos}),
		"EOS after EOS":       filled(llama, 1, ids{7, eos}, ids{8, eos}, ids{eos, eos}),
		"EOS only as filler":  filled(llama, 1, ids{bos, 7}, ids{bos, 8}, ids{eos, eos}),
		"longer than a read":  filled(llama, 1, ids{7, eos}, slices.Repeat(ids{bos}, 300_000)),
		"nothing but filler":  filled(func(s *format.Settings) { s.Separator = eos }, 1, ids{eos, eos, eos}),
		"a full file":         filled(llama, 0, ids{7, eos}, ids{8, eos}),
		"a repeated word":     filled(llama, 0, ids{7, eos}, ids{8, 8, 8}),
		"windows over filler": filled(func(s *format.Settings) { s.SeqLen = 20 }, 2, slices.Repeat(ids{7}, 20), slices.Concat(ids{7}, nines[1:]), nines),
	})
}

func TestDamage(t *testing.T) {
	c := filled(llama, 1, []int64{7, eos}, []int64{8, eos}, []int64{bos, bos})
	formattest.Run(t, Probe, map[string]testCase{
		"cut":     {Files: c.Files.Cut("a.bin", 30), Open: "a.bin", Set: llama, Want: c.Want[:1], Problem: "calls for 36 bytes, but 30 are present, and sample 1"},
		"count":   {Files: c.Files.Patch("a.bin", 16, u64(-1)), Open: "a.bin", Problem: "counts 18446744073709551615 tokens"},
		"version": {Files: c.Files.Patch("a.bin", 7, u64(2)), Open: "a.bin", Err: "version 2"},
		"floats":  {Files: c.Files.Patch("a.bin", 15, []byte{7}), Open: "a.bin", Err: "floating-point"},
	})
	formattest.CutEverywhere(t, Probe, c, "a.bin")
}

func FuzzOpen(f *testing.F) {
	formattest.Fuzz(f, Probe, filled(llama, 1, []int64{7, eos}, []int64{bos, bos}), filled(nil, 0, []int64{7, 8}))
}
