package headerless

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

type (
	files    = formattest.Files
	testCase = formattest.Case
	ids      = []int64
)

func stored(dtype tensor.DType, tokens ...int64) files {
	return files{"a.bin": append([]byte{}, datasettest.Encode(dtype, tokens...)...)}
}

func as(dtype tensor.DType) func(*format.Settings) {
	return func(s *format.Settings) { s.DType = dtype }
}

func weights() []byte {
	rng, values := rand.New(rand.NewPCG(1, 2)), make([]float32, 1000)
	for i := range values {
		values[i] = float32(rng.NormFloat64() * 0.02)
	}
	return tensor.Bytes(values)
}

func run(t *testing.T, cases map[string]testCase) {
	t.Helper()
	for name, c := range cases {
		if c.Open == "" {
			c.Open = "a.bin"
		}
		cases[name] = c
	}
	formattest.Run(t, Probe, cases)
}

func TestWidth(t *testing.T) {
	text := slices.Repeat(ids{5962, 22307, 25, 198, 11}, 20)
	run(t, map[string]testCase{
		"uint16":           {Files: stored(tensor.Uint16, text...), Want: [][]int64{text}},
		"uint32":           {Files: stored(tensor.Uint32, 100257, 11, 13), Want: [][]int64{{100257, 11, 13}}},
		"int64":            {Files: stored(tensor.Int64, text...), Want: [][]int64{text}},
		"by the size":      {Files: stored(tensor.Uint16, 1, 2, 3), Want: [][]int64{{1, 2, 3}}},
		"by the tokenizer": {Files: stored(tensor.Uint16, 1, 2, 3, 4), Set: func(s *format.Settings) { s.VocabSize = 5 }, Want: [][]int64{{1, 2, 3, 4}}},
		"no bytes":         {Files: stored(tensor.Uint16)},
		"by a later shard": {Files: stored(tensor.Uint32, 0).With("b.bin", []byte{99, 0, 0, 0}), Open: "a.bin b.bin", Want: [][]int64{{0}, {99}}},
		"small ids":        {Files: stored(tensor.Uint16, 1, 2, 3, 4), Err: "both plausible; give the width with --dtype"},
		"zeros":            {Files: files{"a.bin": make([]byte, 1<<20)}, Err: "--dtype"},
		"one wild id":      {Files: stored(tensor.Uint32, append(text, 1<<30)...), Err: "--dtype"},
		"labels":           {Files: stored(tensor.Int32, -100, -100, 700), Err: "--dtype"},
		"text":             {Files: files{"a.bin": bytes.Repeat([]byte("小鱼 swims.\r\n"), 20_000)}, Err: "plain text"},
		"weights":          {Files: files{"a.bin": weights()}, Err: "floating-point weights"},
		"text as bytes":    {Files: files{"a.bin": []byte("hi")}, Set: as(tensor.Uint8), Want: [][]int64{{'h', 'i'}}},
		"small ids, given": {Files: stored(tensor.Uint16, 1, 2, 3, 4), Set: as(tensor.Uint16), Want: [][]int64{{1, 2, 3, 4}}},
		"signed, given":    {Files: stored(tensor.Int32, -100, 700), Set: as(tensor.Int32), Want: [][]int64{{-100, 700}}},
		"too narrow": {
			Files: stored(tensor.Uint32, 100257, 11, 13), Set: as(tensor.Uint16), Want: [][]int64{{34721, 1, 11, 0, 13, 0}},
			Fault: "dtype_suspect: the tokens are read as uint16, but uint32 is the width that fits",
		},
		"too wide": {
			Files: stored(tensor.Uint16, 1, 2, 3, 4), Set: as(tensor.Uint32), Want: [][]int64{{131073, 262147}},
			Fault: "dtype_suspect: the tokens are read as uint32, but uint16 is the width that fits",
		},
		"a shard that differs": {
			Files: stored(tensor.Uint16, 700, 800).With("b.bin", []byte{99, 0, 0, 0}), Open: "a.bin b.bin",
			Want: [][]int64{{700, 800}, {99, 0}}, Fault: "dtype_suspect",
		},
	})
}

func TestCuts(t *testing.T) {
	const bos, eos = 101, 102
	cut := func(set func(*format.Settings), samples ...ids) testCase {
		return testCase{Files: stored(tensor.Uint16, slices.Concat(samples...)...), Set: set, Want: samples}
	}
	both := func(s *format.Settings) { s.BOS, s.EOS = bos, eos }
	one := func(s *format.Settings) { s.BOS, s.EOS = eos, eos }
	window := slices.Repeat(ids{70}, 1024)
	late := slices.Concat(ids{bos}, slices.Repeat(ids{70}, 400_000), ids{bos, eos})
	run(t, map[string]testCase{
		"EOS ends":           cut(both, ids{70, eos}, ids{eos}, ids{80}),
		"EOS before BOS":     cut(both, ids{bos, 70, eos}, ids{bos, 80, eos}),
		"however late":       cut(both, late, ids{bos}),
		"BOS starts":         cut(both, ids{70}, ids{bos, 80}, ids{bos}),
		"one for both ends":  cut(one, ids{70, eos}, ids{80, eos}),
		"unless it is first": cut(one, ids{eos, 70}, ids{eos, 80}),
		"neither occurs":     cut(both, window, window, ids{80}),
		"neither is known":   cut(nil, window),
		"another listed EOS": cut(func(s *format.Settings) { s.EOS, s.EOSIDs = 99, ids{99, eos} }, ids{70, eos}, ids{80}),
		"EOS cannot occur":   cut(func(s *format.Settings) { s.EOS = 65536 + 70 }, ids{70, 70, 80}),
		"--separator":        cut(func(s *format.Settings) { s.Separator, s.EOS = 70, eos }, ids{eos, 70}, ids{80}),
		"--seq-len":          cut(func(s *format.Settings) { s.SeqLen, s.EOS = 2, eos }, ids{eos, 70}, ids{80}),
		"never across shards": {
			Files: stored(tensor.Uint16, 70, 80).With("b.bin", []byte{90, 0, eos, 0, 70, 0}), Open: "a.bin b.bin", Set: both,
			Want: [][]int64{{70, 80}, {90, eos}, {70}},
		},
		"impossible separator": {Files: stored(tensor.Uint16, 70, 80), Set: func(s *format.Settings) { s.Separator = 128000 }, Err: "--separator 128000"},
	})
}

func TestDamage(t *testing.T) {
	good, want := stored(tensor.Uint16, 700, 800), [][]int64{{700, 800}}
	run(t, map[string]testCase{
		"half a token": {Files: good.Patch("a.bin", 4, []byte{1}), Want: want, Problem: "needs 2 bytes, but 1 are present"},
		"empty index":  {Files: good.With("a.idx", []byte{}), Want: want, Problem: "a.idx, of 0 bytes, is not an index"},
		"lost index":   {Files: files{"c_text_document.bin": good["a.bin"]}, Open: "c_text_document.bin", Want: want, Problem: "c_text_document.idx is missing"},
	})
}

func TestInAFolder(t *testing.T) {
	folder := storagetest.Memory(t, files{"A.BIN": {1, 2}, "a.tokens": {1, 2}, "floats.bin": weights(), "zip.bin": []byte("PK\x03\x04")})
	for name, want := range map[string]string{"A.BIN": "header", "a.tokens": "nothing", "floats.bin": "no data", "zip.bin": "no data"} {
		file := folder.File(name)
		head, _ := file.Head(format.HeadSize)
		header, err := Probe(&format.Candidate{File: file, Head: head})
		_, notData := errors.AsType[format.NotData](err)
		if (header != nil) != (want == "header") || notData != (want == "no data") {
			t.Errorf("%s gives %v, %v; want %s", name, header, err, want)
		}
	}
}

func TestGuessesAreListed(t *testing.T) {
	file := storagetest.Memory(t, stored(tensor.Uint16, 700, 800)).File("a.bin")
	header, err := Probe(&format.Candidate{File: file})
	if err != nil {
		t.Fatal(err)
	}
	for eos, want := range map[int64]string{800: "separator 800 (the tokenizer's EOS) ends", 900: "windows of 1024 tokens"} {
		opener := format.Opener{Settings: formattest.Defaults()}
		opener.Settings.EOS = eos
		plan, err := opener.Plan(t.Context(), []format.Member{{Header: header}})
		if err != nil || len(plan.Assumed) != 2 || !strings.HasPrefix(plan.Assumed[0], "dtype uint16") || !strings.HasPrefix(plan.Assumed[1], want) {
			t.Errorf("with EOS %d, assumed %q, %v", eos, plan.Assumed, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	formattest.Fuzz(f, Probe, testCase{Files: stored(tensor.Uint16, 700, 2, 800), Open: "a.bin", Set: func(s *format.Settings) { s.BOS, s.EOS = 1, 2 }})
}

// BenchmarkOpen takes 1 GB in 600,000 samples to exact length figures.
func BenchmarkOpen(b *testing.B) {
	const eos, copies, samplesEach = 50256, 100, 6000
	rng := rand.New(rand.NewPCG(1, 2))
	var tokens []uint16
	for range samplesEach {
		for range 1 + rng.IntN(1700) {
			tokens = append(tokens, uint16(rng.IntN(eos)))
		}
		tokens = append(tokens, eos)
	}
	dir := b.TempDir()
	storagetest.Write(b, dir, files{"a.bin": bytes.Repeat(tensor.Bytes(tokens), copies)})
	settings := formattest.Defaults()
	settings.EOS = eos
	formattest.BenchmarkOpen(b, Probe, settings, filepath.Join(dir, "a.bin"), copies*samplesEach)
}

// skewed returns ids below limit, the low ones commonest.
func skewed[T uint8 | uint16 | uint32 | float32 | float64](n int, limit float64) []T {
	rng, values := rand.New(rand.NewPCG(1, uint64(n))), make([]T, n)
	for i := range values {
		values[i] = T(math.Floor(math.Pow(limit, rng.Float64())))
	}
	return values
}

func TestOtherBytesAreNotTakenForIDs(t *testing.T) {
	bigEndian := func(values any) files {
		data, _ := binary.Append(nil, binary.BigEndian, values)
		return files{"a.bin": data}
	}
	noise := make([]byte, 8192)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	run(t, map[string]testCase{
		"big-endian uint16":     {Files: bigEndian(skewed[uint16](5000, 50257)), Err: "big-endian"},
		"big-endian characters": {Files: bigEndian(skewed[uint16](5000, 65)), Err: "big-endian"},
		"big-endian uint32":     {Files: bigEndian(skewed[uint32](5000, 128256)), Err: "big-endian"},
		"float32 ids":           {Files: files{"a.bin": tensor.Bytes(skewed[float32](5000, 50257))}, Err: "floats"},
		"float64 ids":           {Files: files{"a.bin": tensor.Bytes(skewed[float64](5000, 50257))}, Err: "floats"},
		"uint8":                 {Files: files{"a.bin": skewed[uint8](5000, 65)}, Err: "--dtype uint8"},
		"noise":                 {Files: files{"a.bin": noise}, Err: "random or compressed"},
	})
}

func TestRealisticIDsRaiseNoDoubt(t *testing.T) {
	for _, limit := range []float64{65, 300, 8000, 65535} {
		for n := 50; n < 200_000; n = n*3/2 + 1 {
			file := storagetest.Memory(t, files{"a.bin": tensor.Bytes(skewed[uint16](n, limit))}).File("a.bin")
			d, err := formattest.Open(t, Probe, formattest.Defaults(), file)
			if err != nil || d.Tokens() != int64(n) || d.Shards[0].Faults != nil {
				t.Errorf("%d ids below %v are misread or doubted: %v", n, limit, err)
			}
		}
	}
}
