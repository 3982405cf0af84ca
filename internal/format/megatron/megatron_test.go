package megatron

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

type (
	files    = formattest.Files
	testCase = formattest.Case
)

var (
	samples = [][]int64{{7, 8, 9}, {100}, {5, 6}, {1, 2, 3, 4}}
	codes   = map[tensor.DType]int64{
		tensor.Uint8: 1, tensor.Int8: 2, tensor.Int16: 3, tensor.Int32: 4, tensor.Int64: 5,
		tensor.Uint16: 8, tensor.Uint32: 9, tensor.Uint64: 10,
	}
)

func i32(values ...int64) []byte { return datasettest.Encode(tensor.Int32, values...) }
func i64(values ...int64) []byte { return datasettest.Encode(tensor.Int64, values...) }

func count(n int) (upTo []int64) {
	for i := range n + 1 {
		upTo = append(upTo, int64(i))
	}
	return upTo
}

func arrays(rows [][]int64, stride int) (lengths, starts []int64) {
	starts = []int64{0}
	for i, row := range rows {
		lengths, starts = append(lengths, int64(len(row))), append(starts, starts[i]+int64(len(row)*stride))
	}
	return lengths, starts
}

// tableSize is the field that fairseq, which has a nil table, leaves out.
func tableSize(table []int64) []byte {
	if table == nil {
		return nil
	}
	return i64(int64(len(table)))
}

func mapped(stem string, dtype tensor.DType, rows [][]int64, table []int64) files {
	lengths, starts := arrays(rows, dtype.Size())
	return files{
		stem + ".bin": datasettest.Encode(dtype, slices.Concat(rows...)...),
		stem + ".idx": slices.Concat([]byte(mmapMagic), i64(1), []byte{byte(codes[dtype])}, i64(int64(len(rows))), tableSize(table),
			i32(lengths...), i64(starts[:len(rows)]...), i64(table...)),
	}
}

func legacy(dtype tensor.DType, rows [][]int64, table []int64) files {
	lengths, starts := arrays(rows, 1)
	n := int64(len(rows))
	return files{
		"a.bin": datasettest.Encode(dtype, slices.Concat(rows...)...),
		"a.idx": slices.Concat([]byte(legacyMagic), i64(1, codes[dtype], int64(dtype.Size()), n, n), tableSize(table),
			i64(count(len(rows))...), i64(starts...), i64(lengths...), i64(table...)),
	}
}

func withLabels(stem string, labels [][]int64) files {
	pair := mapped(stem, tensor.Int32, labels, count(len(labels)))
	return mapped("c_text_document", tensor.Int32, samples, count(4)).With(stem+".bin", pair[stem+".bin"]).With(stem+".idx", pair[stem+".idx"])
}

// good has its lengths at byte 34, its starts at 50 and its document table at 82.
var good = mapped("a", tensor.Uint16, samples, count(4))

func hasUnit(unit dataset.Unit) func(*testing.T, *dataset.Dataset) {
	return func(t *testing.T, d *dataset.Dataset) {
		if got := d.Shards[0].Unit; got != unit {
			t.Errorf("unit is %s, want %s", got, unit)
		}
	}
}

func TestVariants(t *testing.T) {
	cases := map[string]testCase{
		"spelled out": {Open: "a.bin", Want: [][]int64{{7, 258}}, Files: files{
			"a.bin": {7, 0, 2, 1},
			"a.idx": []byte("MMIDIDX\x00\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x08" + // version 1, uint16
				"\x01\x00\x00\x00\x00\x00\x00\x00" + "\x02\x00\x00\x00\x00\x00\x00\x00" + // 1 sequence, 2 entries
				"\x02\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + // 2 tokens at byte 0
				"\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00"), // the table 0 1
		}},
		"by its index":   {Files: good, Open: "a.idx", Want: samples, Check: hasUnit(dataset.Document)},
		"upper case":     {Files: files{"A.BIN": good["a.bin"], "A.Idx": good["a.idx"]}, Open: "A.BIN", Want: samples},
		"empty":          {Files: mapped("a", tensor.Uint16, nil, count(0)).With("a.bin", []byte{}), Open: "a.bin"},
		"empty sequence": {Files: mapped("a", tensor.Int32, [][]int64{{}, {3}, {}}, count(3)), Open: "a.bin", Want: [][]int64{{}, {3}, {}}},
		"sentences":      {Files: mapped("a", tensor.Int32, samples, []int64{0, 3, 4}), Open: "a.bin", Want: samples, Check: hasUnit(dataset.Sentence)},
		"empty document": {Files: mapped("a", tensor.Int32, samples, []int64{0, 1, 1, 2, 3, 4}), Open: "a.bin", Want: samples, Check: hasUnit(dataset.Document)},
		"one in fairseq": {Files: mapped("a", tensor.Uint16, samples[:1], nil), Open: "a.bin", Want: samples[:1]},
		"legacy":         {Files: legacy(tensor.Uint16, samples, count(4)), Open: "a.bin", Want: samples},
		"legacy fairseq": {
			Files: legacy(tensor.Int32, [][]int64{{1, 256, 65536}, {0, 3}}, nil), Open: "a.bin", Want: [][]int64{{0, 255, 65535}, {-1, 2}},
		},
		"modes": {Files: good.Patch("a.idx", 122, []byte{0, 1, 1, 0}), Open: "a.bin", Want: samples, Check: func(t *testing.T, d *dataset.Dataset) {
			if got := d.Shards[0].Unjudged; !slices.Equal(got, []dataset.Run{{First: 1, End: 3}}) {
				t.Errorf("unjudged are %v", got)
			}
		}},
	}
	for dtype := range codes {
		cases["megatron "+dtype.String()] = testCase{Files: mapped("a", dtype, samples, count(4)), Open: "a.bin", Want: samples}
		cases["fairseq "+dtype.String()] = testCase{Files: mapped("a", dtype, samples, nil), Open: "a.bin", Want: samples}
	}
	formattest.Run(t, Probe, cases)
}

func TestLabels(t *testing.T) {
	const open, stem = "c_text_document.bin", "c_text_label_document"
	labels := [][]int64{{-100, 8, 9}, {-100}, {5, 6}, {-100, -100, 3, 4}}
	chat := withLabels(stem, labels)
	formattest.Run(t, Probe, map[string]testCase{
		"chat script": {Files: chat, Open: open, Want: samples, Labels: labels},
		"mask script": {Files: withLabels("c_label_document", labels), Open: open, Want: samples, Labels: labels},
		"cut tokens":  {Files: chat.Cut(open, 16), Open: open, Want: samples[:2], Labels: labels[:2], Problem: "sample 2"},
		"cut labels":  {Files: chat.Cut(stem+".bin", 16), Open: open, Want: samples, Problem: "no sample has labels"},
		"no index":    {Files: chat.With(stem+".idx", nil), Open: open, Want: samples, Problem: "pair is missing"},
		"fewer":       {Files: withLabels(stem, labels[:3]), Open: open, Want: samples, Problem: "lists 3 sequences for the tokens' 4"},
		"out of step": {
			Files: withLabels(stem, [][]int64{{7, 8, 9}, {1, 5}, {6}, {1, 2, 3, 4}}), Open: open, Want: samples,
			Problem: "sample 1 has 2 labels for 1 tokens",
		},
	})
}

func TestDamage(t *testing.T) {
	cases := map[string]testCase{
		"cut tokens":      {Files: good.Cut("a.bin", 11), Want: samples[:2], Problem: "needs 20 bytes of a.bin, but 11 are present; sample 2,"},
		"cut starts":      {Files: good.Cut("a.idx", 70), Want: samples[:2], Problem: "needs 122 bytes for its 4 sequences, but 70 are present, and sample 2"},
		"cut table":       {Files: good.Cut("a.idx", 100), Want: samples, Problem: "only the document table is lost"},
		"cut header":      {Files: good.Cut("a.idx", 20), Problem: "cut inside its header, which needs 34 bytes; 20"},
		"negative length": {Files: good.Patch("a.idx", 38, i32(-1)), Want: samples[:1], Problem: "sample 1 has a negative length (-1)"},
		"overflow":        {Files: good.Patch("a.idx", 66, i64(math.MinInt32)), Want: samples[:2], Problem: "sample 2 starts at byte -2147483648"},
		"overlap":         {Files: good.Patch("a.idx", 58, i64(4)), Want: samples[:1], Problem: "those before it end at byte 6"},
		"huge count":      {Files: good.Patch("a.idx", 18, i64(math.MaxInt32)), Problem: "2147483647 sequences"},
		"absurd count":    {Files: good.Patch("a.idx", 18, i64(-1)), Problem: "header is corrupt"},
		"joined tokens":   {Files: good.Patch("a.bin", 20, good["a.bin"]), Want: samples, Fault: "trailing_bytes: 20 bytes from byte 20"},
		"joined indexes":  {Files: good.Patch("a.idx", 122, good["a.idx"]), Want: samples, Fault: "trailing_bytes: 122 bytes follow"},
		"late table":      {Files: good.Patch("a.idx", 82, i64(1)), Want: samples, Fault: "document_table: sequence 0 belongs to no document"},
		"falling table":   {Files: good.Patch("a.idx", 106, i64(0)), Want: samples, Fault: "entry 3 of the document table is 0, outside 2 to 4"},
		"short table": {
			Files: mapped("a", tensor.Uint16, samples, count(2)), Want: samples, Fault: "document_table: sequences 2 and 3 belong to no document",
			Check: func(t *testing.T, d *dataset.Dataset) {
				if got := d.Shards[0].Faults[0].Samples; !slices.Equal(got, []dataset.Run{{First: 2, End: 4}}) {
					t.Errorf("the samples at fault are %v", got)
				}
			},
		},
		"no tokens":     {Files: good.With("a.bin", nil), Err: "a.bin, which holds the tokens that a.idx lists, is missing"},
		"version":       {Files: good.Patch("a.idx", 9, i64(2)), Err: "version 2 is not supported"},
		"floats":        {Files: good.Patch("a.idx", 17, []byte{6}), Err: "floating-point"},
		"unknown dtype": {Files: good.Patch("a.idx", 17, []byte{11}), Err: "code is 11"},
		"retrieval":     {Files: good.Patch("a.idx", 0, []byte(retrievalMagic)), Err: "NeMo retrieval index (MMIDRET)"},
		"no magic":      {Files: good.Patch("a.idx", 0, []byte("X")), Err: "does not begin as"},
		"pointer":       {Files: good.With("a.idx", []byte("version https://git-lfs.github.com/spec/v1\n")), Err: "a.idx is a Git LFS pointer"},
		"element size":  {Files: legacy(tensor.Int32, samples, nil).Patch("a.idx", 24, i64(2)), Err: "int32 but take 2 bytes"},
		"matrices":      {Files: legacy(tensor.Int32, samples, nil).Patch("a.idx", 40, i64(8)), Err: "not sequences of tokens"},
	}
	for name, c := range cases {
		c.Open = "a.idx"
		cases[name] = c
	}
	formattest.Run(t, Probe, cases)
}

func soundCases() []testCase {
	return []testCase{
		{Files: good, Open: "a.bin", Want: samples},
		{Files: mapped("a", tensor.Uint32, samples, nil), Open: "a.bin", Want: samples},
		{Files: legacy(tensor.Int32, samples, count(4)), Open: "a.bin", Want: samples},
		{Files: legacy(tensor.Int32, [][]int64{{2, 3}, {4}}, nil), Open: "a.bin", Want: [][]int64{{1, 2}, {3}}},
		{Files: withLabels("c_label_document", samples), Open: "c_text_document.bin", Want: samples},
	}
}

func TestCutEverywhere(t *testing.T) {
	for _, c := range soundCases() {
		for name := range c.Files {
			formattest.CutEverywhere(t, Probe, c, name)
		}
	}
}

func FuzzOpen(f *testing.F) { formattest.Fuzz(f, Probe, soundCases()...) }

func randomRows(n, maxLength int) [][]int64 {
	rng, zeros := rand.New(rand.NewPCG(1, 2)), make([]int64, maxLength)
	rows := make([][]int64, n)
	for i := range rows {
		rows[i] = zeros[:rng.IntN(maxLength)]
	}
	return rows
}

func TestLargeCutFile(t *testing.T) {
	const n = 150_000
	large := mapped("a", tensor.Uint8, slices.Repeat([][]int64{{7}}, n), count(n)).Cut("a.bin", 2).Patch("a.idx", 34+4*(n-1), i32(-n))
	formattest.Run(t, Probe, map[string]testCase{
		"the first damage is the one reported": {Files: large, Open: "a.bin", Want: [][]int64{{7}, {7}}, Problem: "sample 2,"},
	})
}

// A large index is read in blocks and by several tasks, whose seams must hide nothing.
func TestDamageAtSeams(t *testing.T) {
	const n = 150_000
	rows := randomRows(n, 4)
	large := mapped("a", tensor.Uint8, rows, count(n))
	_, starts := arrays(rows, 1)
	for _, intact := range []int{16 << 10, 64 << 10, n/2 + 1, n - 1, n} {
		damaged := large
		if intact < n {
			damaged = large.Patch("a.idx", 34+4*n+8*intact, i64(starts[intact]+1))
		}
		d, err := formattest.Open(t, Probe, formattest.Defaults(), storagetest.Memory(t, damaged).File("a.bin"))
		if err != nil {
			t.Fatal(err)
		}
		if d.Len() != int64(intact) || d.Tokens() != starts[intact] {
			t.Errorf("got %d samples of %d tokens, want %d of %d", d.Len(), d.Tokens(), intact, starts[intact])
		}
	}
}

// BenchmarkOpen takes 1 GB in 600,000 samples to exact length figures. The
// tokens are never read, so their file is sparse.
func BenchmarkOpen(b *testing.B) {
	const n = 600_000
	lengths, starts := arrays(randomRows(n, 1700), 2)
	dir := b.TempDir()
	storagetest.Write(b, dir, files{
		"a.bin": nil,
		"a.idx": slices.Concat([]byte(mmapMagic), i64(1), []byte{8}, i64(n, n+1), i32(lengths...), i64(starts[:n]...), i64(count(n)...)),
	})
	if err := os.Truncate(filepath.Join(dir, "a.bin"), starts[n]); err != nil {
		b.Fatal(err)
	}
	formattest.BenchmarkOpen(b, Probe, formattest.Defaults(), filepath.Join(dir, "a.bin"), n)
}
