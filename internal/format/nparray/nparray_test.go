package nparray

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

type testCase = formattest.Case

func array(descr, fortran, shape string, data []byte) formattest.Files {
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, fortran, shape)
	return formattest.Files{"a.npy": slices.Concat([]byte("\x93NUMPY\x01\x00\x76\x00"), fmt.Appendf(nil, "%-117s\n", text), data)}
}

func u16(values ...int64) []byte { return datasettest.Encode(tensor.Uint16, values...) }

func endsAt3(s *format.Settings) { s.EOS = 3 }

var (
	rows     = [][]int64{{1, 2, 3}, {4, 5, 6}}
	vector   = testCase{Files: array("<u2", "False", "6,", u16(1, 2, 3, 4, 5, 6)), Open: "a.npy", Set: endsAt3, Want: rows}
	byRow    = testCase{Files: array("<u2", "False", "2, 3", u16(1, 2, 3, 4, 5, 6)), Open: "a.npy", Want: rows}
	byColumn = testCase{Files: array(">u2", "True", "2, 3", []byte{0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6}), Open: "a.npy", Want: rows}
)

func TestOpen(t *testing.T) {
	cases := map[string]testCase{
		"vector":            vector,
		"by row":            byRow,
		"by column":         byColumn,
		"big-endian vector": {Files: array(">i4", "False", "3,", []byte{0, 0, 1, 0, 0, 0, 0, 3, 255, 255, 255, 156}), Set: endsAt3, Want: [][]int64{{256, 3}, {-100}}},
		"bytes":             {Files: array("|u1", "False", "6,", []byte{1, 2, 3, 4, 5, 6}), Set: endsAt3, Want: rows},
		"int64":             {Files: array("<i8", "False", "2,", datasettest.Encode(tensor.Int64, 3<<32+3, 3)), Set: endsAt3, Want: [][]int64{{3<<32 + 3, 3}}},
		"no rows":           {Files: array("<u2", "True", "0, 3", nil)},
		"nothing at all":    {Files: array("<u2", "False", "0, 0", nil)},
		"offsets": {Files: byColumn.Files, Want: rows, Check: func(t *testing.T, d *dataset.Dataset) {
			if sample := d.Find(1, 0, 1); sample.Offset() != 130 {
				t.Errorf("row 1 is at byte %d", sample.Offset())
			}
		}},
		"cut row":       {Files: byRow.Files.Cut("a.npy", 138), Want: rows[:1], Problem: "calls for 140 bytes, but 138 are present, and sample 1"},
		"cut column":    {Files: byColumn.Files.Cut("a.npy", 138), Want: rows[:1], Problem: "sample 1"},
		"lost column":   {Files: byColumn.Files.Cut("a.npy", 134), Problem: "sample 0"},
		"huge shape":    {Files: array("<u2", "False", "1000000000000, 3", u16(1, 2, 3)), Want: rows[:1], Problem: "sample 1"},
		"second array":  {Files: byRow.Files.Patch("a.npy", 140, byRow.Files["a.npy"]), Want: rows, Fault: "trailing_bytes: 140 bytes"},
		"floats":        {Files: array("<f4", "False", "0,", nil), Err: "float32, not a dataset"},
		"objects":       {Files: array("|O", "False", "2,", nil), Err: "not a dataset"},
		"scalar":        {Files: array("<u2", "False", "", u16(1)), Err: "0 dimensions, not a dataset"},
		"three axes":    {Files: array("<u2", "False", "1, 1, 1", u16(1)), Err: "3 dimensions, not a dataset"},
		"endless empty": {Files: array("<u2", "False", "1000000000000, 0", nil), Err: "no columns, not a dataset"},
	}
	for name, c := range cases {
		c.Open = "a.npy"
		cases[name] = c
	}
	formattest.Run(t, Probe, cases)
}

func TestTransposedReadsAnyRange(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		n, columns := rapid.Int64Range(2, 4).Draw(rt, "rows"), rapid.SampledFrom([]int64{2, 3, 7, columnsAtOnce + 1}).Draw(rt, "columns")
		stored := make([]int32, n*columns) // Each element is its own place in row order.
		for i := range n * columns {
			stored[i] = int32(i%n*columns + i/n)
		}
		file := storagetest.Memory(t, formattest.Files{"a": tensor.Bytes(stored)}).File("a")
		m := &matrix{source: file, rows: n, columns: columns}
		m.DType = tensor.Int32

		from := rapid.Int64Range(0, n*columns).Draw(rt, "from")
		got := make([]int32, n*columns-from-rapid.Int64Range(0, n*columns-from).Draw(rt, "left over"))
		if err := (transposed{m}).ReadFull(tensor.Bytes(got), 4*from); err != nil {
			rt.Fatal(err)
		}
		for i, v := range got {
			if int64(v) != from+int64(i) {
				rt.Fatalf("element %d is %d", from+int64(i), v)
			}
		}
	})
}

func TestCutEverywhere(t *testing.T) {
	for _, c := range []testCase{vector, byRow, byColumn} {
		formattest.CutEverywhere(t, Probe, c, "a.npy")
	}
}

func FuzzOpen(f *testing.F) { formattest.Fuzz(f, Probe, vector, byRow, byColumn) }
