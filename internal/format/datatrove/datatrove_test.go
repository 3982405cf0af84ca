package datatrove

import (
	"slices"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

type testCase = formattest.Case

var (
	samples = [][]int64{{700, 800, 900}, {}, {500, 600}, {100}}
	tokens  = slices.Concat(samples...)
	labels  = [][]int64{{-100, 800, 900}, {}, {500, -100}, {100}}
	full    = formattest.Files{
		"a.ds":          datasettest.Encode(tensor.Uint16, tokens...),
		"a.ds.index":    u64(3, 3, 5, 6),
		"a.ds.loss":     {0, 1, 1, 1, 0, 1},
		"a.ds.metadata": []byte("gpt2|2\n6\n6 T"),
	}
	bare = full.With("a.ds.loss", nil).With("a.ds.metadata", nil)
	wide = bare.With("a.ds", datasettest.Encode(tensor.Uint32, tokens...))
)

func u64(values ...int64) []byte { return datasettest.Encode(tensor.Uint64, values...) }

func asUint16(s *format.Settings) { s.DType = tensor.Uint16 }

func TestVariants(t *testing.T) {
	formattest.Run(t, Probe, map[string]testCase{
		"all four files":   {Files: full, Open: "a.ds", Want: samples, Labels: labels},
		"by a sidecar":     {Files: full, Open: "a.ds.index", Want: samples, Labels: labels},
		"upper case":       {Files: formattest.Files{"A.DS": bare["a.ds"], "A.DS.INDEX": bare["a.ds.index"]}, Open: "A.DS", Want: samples},
		"narrow":           {Files: bare, Open: "a.ds", Want: samples},
		"wide":             {Files: wide, Open: "a.ds", Want: samples},
		"old metadata":     {Files: wide.With("a.ds.metadata", []byte("gpt2\n6\n6 T")), Open: "a.ds", Want: samples},
		"a recorded width": {Files: wide.With("a.ds.metadata", []byte("x|4\n6\n6 T")), Open: "a.ds", Set: asUint16, Want: samples},
		"empty":            {Files: formattest.Files{"a.ds": {}, "a.ds.index": {}}, Open: "a.ds"},
		"no index": {
			Files: full.With("a.ds.index", nil), Open: "a.ds", Set: func(s *format.Settings) { s.EOS = 900 },
			Want: [][]int64{{700, 800, 900}, {500, 600, 100}}, Labels: [][]int64{{-100, 800, 900}, {500, -100, 100}},
		},
		"shuffled chunks": {
			Files: formattest.Files{"0_chunk_shuffled.ds": bare["a.ds"], "0_chunk_shuffled.ds.index": bare["a.ds.index"]},
			Open:  "0_chunk_shuffled.ds", Want: samples,
			Check: func(t *testing.T, d *dataset.Dataset) {
				if d.Shards[0].Unit == dataset.Document {
					t.Error("fragments pass for documents")
				}
			},
		},
		"a total": {Files: formattest.Files{"a.ds.metadata": full["a.ds.metadata"]}, Open: "a.ds.metadata", Err: "not a dataset"},
	})
}

func TestMetadata(t *testing.T) {
	for text, want := range map[string]metadata{
		"org/model|4\n12832\n12.8 kT":      {"org/model", tensor.Uint32, true, 12832},
		"Unknown Tokenizer|2|2\n6\n6 T":    {"Unknown Tokenizer", tensor.Uint16, true, 6},
		"\ufeffa|b.json|2\r\n6\r\n6 T\r\n": {"a|b.json", tensor.Uint16, true, 6},
		"gpt2\n12":                         {tokenizer: "gpt2"},
		"":                                 {},
	} {
		got, err := readMetadata(storagetest.Memory(t, formattest.Files{"m": []byte(text)}).File("m"))
		if got != want || err != nil {
			t.Errorf("%q gives %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestDamage(t *testing.T) {
	long := slices.Repeat([]int64{700}, 100)
	halved := formattest.Files{"a.ds": datasettest.Encode(tensor.Uint32, long...), "a.ds.index": u64(100, 200)}
	cases := map[string]testCase{
		"cut tokens":  {Files: full.Cut("a.ds", 9), Want: samples[:2], Labels: labels[:2], Problem: "needs 12 bytes of a.ds, but 9 are present; sample 2,"},
		"cut in half": {Files: halved, Want: [][]int64{long}, Problem: "needs 800 bytes of a.ds, but 400"},
		"cut entry":   {Files: bare.Cut("a.ds.index", 20), Want: samples[:2], Problem: "sample 2 needs 24 bytes of a.ds.index, but 20", Set: asUint16},
		"lost entry":  {Files: full.Cut("a.ds.index", 24), Want: samples[:3], Labels: labels[:3], Problem: "lists 5 tokens of the 6"},
		"cut mask":    {Files: full.Cut("a.ds.loss", 5), Want: samples, Problem: "a.ds.loss needs 6 bytes, one for each token, but 5"},
		"falling":     {Files: bare.Patch("a.ds.index", 16, u64(2)), Want: samples[:2], Problem: "sample 2 starts at token 3 but ends at 2"},
		"joined":      {Files: full.Patch("a.ds", 12, full["a.ds"]), Want: samples, Labels: labels, Fault: "trailing_bytes: 12 bytes from byte 12"},
		"wrong width": {Files: wide, Set: asUint16, Want: [][]int64{{700, 0, 800}, {}, {0, 900}, {0}}, Fault: "dtype_suspect"},
		"no tokens":   {Files: full.With("a.ds", nil), Err: "a.ds, which holds the tokens that a.ds.index lists, is missing"},
		"odd width":   {Files: full.With("a.ds.metadata", []byte("gpt2|3")), Err: "only 2 or 4"},
		"pointer":     {Files: bare.With("a.ds.index", []byte("version https://git-lfs.github.com/spec/v1\n")), Err: "Git LFS pointer"},
	}
	for name, c := range cases {
		c.Open = "a.ds.index"
		cases[name] = c
	}
	formattest.Run(t, Probe, cases)
}

func TestCutEverywhere(t *testing.T) {
	for _, name := range []string{"a.ds", "a.ds.index", "a.ds.loss"} {
		formattest.CutEverywhere(t, Probe, testCase{Files: full, Open: "a.ds", Want: samples}, name)
	}
	for _, name := range []string{"a.ds", "a.ds.index"} {
		formattest.CutEverywhere(t, Probe, testCase{Files: bare, Open: "a.ds", Want: samples}, name)
	}
}

func FuzzOpen(f *testing.F) {
	formattest.Fuzz(f, Probe, testCase{Files: full, Open: "a.ds"}, testCase{Files: wide, Open: "a.ds"},
		testCase{Files: full.With("a.ds.index", nil), Open: "a.ds"})
}
