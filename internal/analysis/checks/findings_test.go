package checks

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

const masked = dataset.IgnoredLabel

// Each case has one finding, or with no code, none at all.
func TestFindings(t *testing.T) {
	known := tokenizer(t)
	under := func(tokenization dataset.Tokenization, shards ...*dataset.Shard) *dataset.Dataset {
		for i, shard := range shards {
			shard.Path = string(rune('a'+i)) + ".bin"
		}
		return dataset.New(shards, tokenization)
	}
	of := func(samples ...[]int64) *dataset.Dataset { return under(known, shardOf(t, samples...)) }
	typed := func(dtype tensor.DType, size int64, samples ...[]int64) *dataset.Dataset {
		tokenization := datasettest.NoTokenizer
		tokenization.VocabSize = size
		return under(tokenization, datasettest.Shard(t, dtype, 0, samples))
	}
	with := func(d *dataset.Dataset, change func(*dataset.Dataset, *dataset.Shard)) *dataset.Dataset {
		change(d, d.Shards[0])
		return d
	}
	as := func(unit dataset.Unit, d *dataset.Dataset) *dataset.Dataset { d.Shards[0].Unit = unit; return d }
	faulty := func(fault dataset.Fault) *dataset.Dataset {
		return with(of(docs(4)...), func(_ *dataset.Dataset, s *dataset.Shard) { s.Faults = []dataset.Fault{fault} })
	}
	claiming := func(size int64) *dataset.Dataset {
		return with(of(doc(5)), func(d *dataset.Dataset, _ *dataset.Shard) { d.HeaderVocabSize = size })
	}
	padWith := func(id int64, d *dataset.Dataset) *dataset.Dataset { d.Pad = id; return d }
	repeat := func(id int64, n int) []int64 { return slices.Repeat([]int64{id}, n) }
	// atLength returns n different documents of one length.
	atLength := func(n, length int) (samples rows) {
		for i := range int64(n) {
			samples = append(samples, doc(append(words(length-3), 3+i)...))
		}
		return samples
	}

	for name, c := range map[string]struct {
		data  *dataset.Dataset
		code  string
		count int64
		named []int64
		says  string
	}{
		"clean": {data: of(docs(20)...)},
		"damage": {
			with(of(docs(2)...), func(_ *dataset.Dataset, s *dataset.Shard) { s.Problem = "sample 2 needs 8 bytes" }),
			"damaged_file", 1, nil, "a.bin: sample 2 needs 8 bytes",
		},
		"damage before any sample": {with(of(), func(_ *dataset.Dataset, s *dataset.Shard) { s.Problem = "cut" }), "damaged_file", 1, nil, "cut"},
		"short document table": {
			faulty(dataset.Fault{Code: "document_table", Message: "orphans", Samples: []dataset.Run{{First: 2, End: 4}}}),
			"document_table", 2,
			[]int64{2, 3},
			"a.bin: orphans",
		},
		"suspect width":  {faulty(dataset.Fault{Code: "dtype_suspect", Message: "uint32 fits"}), "dtype_suspect", 1, nil, "uint32 fits"},
		"trailing bytes": {faulty(dataset.Fault{Code: "trailing_bytes", Message: "12 bytes"}), "trailing_bytes", 1, nil, "12 bytes"},
		"missing shard": {
			with(of(doc(5)), func(d *dataset.Dataset, _ *dataset.Shard) { d.MissingShards = []string{"part-02"} }),
			"missing_shard", 1, nil, "part-02",
		},

		"id too large":    {typed(tensor.Int32, 32000, []int64{5, 40000}), "id_out_of_range", 1, []int64{0}, "40000 in sample 0 at position 1"},
		"id at the size":  {typed(tensor.Int32, 32000, []int64{32000}), "id_out_of_range", 1, []int64{0}, "vocabulary of 32000"},
		"last id":         {data: typed(tensor.Int32, 32000, []int64{0, 31999})},
		"last id of many": {data: typed(tensor.Int64, 1<<40, []int64{1<<40 - 1})},
		"wrapped int16":   {typed(tensor.Int16, 0, []int64{-28619}), "id_out_of_range", 1, []int64{0}, "36917 unsigned"},
		"wide id":         {typed(tensor.Int64, 9, []int64{9007199254740993}), "id_out_of_range", 1, []int64{0}, "9007199254740993"},
		"unsigned id":     {typed(tensor.Uint64, 9, []int64{-1}), "id_out_of_range", 1, []int64{0}, "18446744073709551615"},
		"narrow type":     {typed(tensor.Uint16, 119547, []int64{5}), "dtype_too_narrow", 1, nil, "uint16, which ends at 65535"},
		"full type":       {data: typed(tensor.Uint16, 65536, []int64{65535})},
		"other size":      {claiming(32768), "tokenizer_mismatch", 1, nil, "32768 ids, but tokenizer.json has 112"},
		"rounded size":    {data: claiming(128)},

		"all masked": {
			under(known, labelled(t, rows{doc(5), doc(5, 6)}, rows{doc(5), repeat(masked, 4)}, nil)),
			"all_masked", 1,
			[]int64{1},
			"longest length, 4, so truncation",
		},
		"one label": {data: under(known, labelled(t, rows{doc(5)}, rows{{masked, masked, eos}}, nil))},
		"EOS masked": {
			under(known, labelled(t, rows{{5, 6, 2, 2}}, rows{{5, 6, masked, masked}}, nil)),
			"eos_never_trained", 1,
			[]int64{0},
			"cannot learn to stop",
		},
		"first EOS trained": {data: under(known, labelled(t, rows{{5, 6, 2, 2}}, rows{{5, 6, 2, masked}}, nil))},
		"shifted labels":    {under(known, labelled(t, rows{{5, 6, 2}}, rows{{6, 2, masked}}, nil)), "shifted_labels", 1, []int64{0}, "next token"},
		"EOS in the prompt": {data: under(known, labelled(t, rows{{1, 5, 2, 6}}, rows{{masked, masked, masked, 6}}, nil))},

		"no samples":             {of(), "empty_dataset", 1, nil, "no tokens"},
		"empty samples":          {of(doc(5, 6, 7), nil, []int64{bos, eos, pad}), "empty_sample", 2, []int64{1, 2}, "no content"},
		"separator before a cut": {data: with(of([]int64{bos, 5}, []int64{bos}), func(_ *dataset.Dataset, s *dataset.Shard) { s.CutEnd = true })},

		"repeats":            {of(doc(5), doc(6), doc(5), doc(5)), "duplicate_sample", 2, []int64{2, 3}, "first sample 2"},
		"repeated sentences": {data: as(dataset.Sentence, of([]int64{5}, []int64{5}, []int64{6, eos}))},
		"repeated windows":   {data: as(dataset.Window, of([]int64{5}, []int64{5}))},
		"images": {data: with(of(doc(5), repeat(-7, 40), repeat(-7, 40), repeat(byteX, 9), repeat(pad, 50)),
			func(_ *dataset.Dataset, s *dataset.Shard) { s.Unjudged = []dataset.Run{{First: 1, End: 5}} })},

		"32 of one id":   {of(doc(repeat(7, 32)...)), "repeated_run", 1, []int64{0}, `[7] ("w7") in sample 0 at position 1`},
		"31 of one id":   {data: of(doc(repeat(7, 31)...))},
		"416 tokens":     {of(doc(slices.Repeat(words(13), 32)...)), "repeated_run", 1, []int64{0}, "[3 4 5 6 7 8 9 10 11 12 13 14 15]"},
		"415 tokens":     {data: of(doc(slices.Repeat(words(13), 32)[1:]...))},
		"span of 14":     {data: of(doc(slices.Repeat(words(14), 40)...))},
		"run of the pad": {data: of(append(doc(words(200)...), repeat(pad, 40)...))},
		"run under the mask": {data: under(known,
			labelled(t, rows{append(doc(words(200)...), repeat(9, 40)...)}, nil, rows{append(repeat(1, 202), repeat(0, 40)...)}))},
		"run over two samples": {data: under(datasettest.NoTokenizer, datasettest.Shard(t, tensor.Uint16, 0, rows{repeat(7, 20), repeat(7, 21)}))},

		"two BOS":               {of(doc(5), doc(bos, 5)), "double_bos", 1, []int64{1}, "both added one"},
		"two BOS after padding": {of(append([]int64{pad}, doc(bos, 5, 6)...)), "double_bos", 1, []int64{0}, "twice"},
		"BOS further in":        {data: of(doc(5, bos))},

		"EOS cut off":    {of(doc(5), doc(6), []int64{bos, 7}), "missing_separator", 1, []int64{2}, "the EOS (2) that others end in"},
		"BOS left out":   {of(doc(5), doc(6), []int64{7, eos}), "missing_separator", 1, []int64{2}, "the BOS (1)"},
		"neither":        {of([]int64{5}, []int64{6}, []int64{7, eos}), "missing_separator", 2, []int64{0, 1}, "neither BOS nor EOS"},
		"only EOS":       {data: of([]int64{5, eos}, []int64{6, eos})},
		"EOS as padding": {data: padWith(eos, of([]int64{5, eos}, append(words(9), eos, eos)))},
		"shard without BOS": {
			under(known, shardOf(t, doc(5)), shardOf(t, []int64{6, eos}, []int64{7, eos})),
			"missing_separator", 2,
			[]int64{1, 2},
			"no document of b.bin has BOS",
		},
		"fragments of a stream": {data: with(of([]int64{5, eos}, doc(6), doc(7), doc(8), []int64{bos, 9}),
			func(_ *dataset.Dataset, s *dataset.Shard) { s.CutStart, s.CutEnd = true, true })},

		"spelled separator": {of(append(docs(200), doc(spellsEndOfText...))...), "special_as_text", 1, []int64{200}, `"a<<|endoftext|>"`},
		"half spelled":      {data: of(doc(spellsEndOfText[:3]...), doc(barGT))},
		"HTML in over 1%":   {of(append(docs(98), doc(ltSlash, sGT))...), "special_as_text", 1, []int64{98}, "position 1"},
		"HTML in 1%":        {data: of(append(docs(99), doc(lt, letterS, gt))...)},

		"cap": {
			of(slices.Concat(atLength(3, 56), atLength(10, 64))...),
			"length_cap", 10,
			[]int64{3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
			"longest length, 64",
		},
		"9 at the top":      {data: of(slices.Concat(atLength(1, 56), atLength(9, 64))...)},
		"many just below":   {data: of(slices.Concat(atLength(4, 56), atLength(11, 64))...)},
		"fixed length":      {data: of(atLength(20, 64)...)},
		"short last window": {data: as(dataset.Window, of(slices.Concat(atLength(20, 64), atLength(1, 9))...))},

		"padding":             {of(doc(5), append(doc(6), pad, pad, pad)), "mostly_padding", 3, []int64{1}, "--strip-padding"},
		"a quarter padding":   {data: of(append(doc(6), pad))},
		"masked padding":      {under(known, labelled(t, rows{{9, 9, bos, 5, eos}}, nil, rows{{0, 0, 1, 1, 1}})), "mostly_padding", 2, []int64{0}, "40%"},
		"byte fallback":       {of(doc(5), doc(byteX, 5)), "byte_fallback", 1, []int64{1}, "14% of tokens (1) are byte fallback"},
		"10% byte fallback":   {data: of(doc(append(words(7), byteX)...))},
		"unknown tokens":      {of(doc(append(words(95), unk, byteX)...)), "byte_fallback", 1, []int64{0}, "are <unk>"},
		"1% unknown":          {data: of(doc(append(words(97), unk)...))},
		"both kinds are over": {of(doc(unk, byteX, byteX)), "byte_fallback", 3, []int64{0}, " and "},
	} {
		t.Run(name, func(t *testing.T) {
			for _, blockTokens := range []int64{0, 1, 7} {
				a := resources(nil, 1<<20)
				a.BlockTokens = blockTokens
				o := analyze(t, a, c.data)
				if c.code == "" && len(o.Findings) == 0 {
					continue
				}
				if f := o.Find(c.code); len(o.Findings) != 1 || f.Count != c.count || !strings.Contains(f.Message, c.says) {
					t.Fatalf("blocks of %d: want %q, %d times, saying %q; got %+v", blockTokens, c.code, c.count, c.says, o.Findings)
				}
				if diff := cmp.Diff(c.named, o.named(t, c.code)); diff != "" {
					t.Fatalf("blocks of %d: samples (-want +got):\n%s", blockTokens, diff)
				}
			}
		})
	}
}

func TestChecksThatCannotRunNameTheirFlag(t *testing.T) {
	shard := datasettest.Shard(t, tensor.Uint16, 0, rows{{5}})
	shard.Labels = shard.IDs
	d := dataset.New([]*dataset.Shard{shard}, dataset.Tokenization{BOS: vocab.None, EOS: vocab.None, Pad: vocab.None, HeaderVocabSize: 9})
	reasons := map[string]string{}
	for _, skipped := range analyze(t, resources(nil, 1<<20), d).Skipped {
		reasons[skipped.Code] = skipped.Reason
	}
	for code, flag := range map[string]string{
		"id_out_of_range": "--vocab-size", "dtype_too_narrow": "--vocab-size", "tokenizer_mismatch": "--tokenizer",
		"double_bos": "--bos", "missing_separator": "--eos", "special_as_text": "--tokenizer",
		"eos_never_trained": "--eos", "mostly_padding": "--pad", "byte_fallback": "--tokenizer",
		"id_beyond_embedding": "--model", "embedding_not_finite": "--model",
	} {
		if !strings.Contains(reasons[code], flag) {
			t.Errorf("%s is skipped with %q, which lacks %s", code, reasons[code], flag)
		}
	}
}

func TestEveryCheckIsDocumented(t *testing.T) {
	for path, form := range map[string]func(Check) string{
		"../../../docs/checks.md": func(c Check) string { return "| `" + c.Code + "` |" },
		"../../../openapi.yaml":   func(c Check) string { return "- " + c.Code },
	} {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, check := range All() {
			if !strings.Contains(string(content), form(check)) {
				t.Errorf("%s lacks %s", path, check.Code)
			}
		}
	}
}
