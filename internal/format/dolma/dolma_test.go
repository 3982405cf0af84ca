package dolma

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

type (
	files    = formattest.Files
	testCase = formattest.Case
)

const tokenFile, listFile = "part-0-00000.npy", "part-0-00000.csv.gz"

var (
	samples = [][]int64{{700, 800, 900}, {500, 600}, {100}}
	tokens  = slices.Concat(samples...)
	good    = files{
		tokenFile: datasettest.Encode(tensor.Uint16, tokens...),
		listFile:  zipped("0,3,doc-0,a.jsonl,1\r\n3,5,\"doc,\"\"1\"\"\",a.jsonl,2\r\n5,6,文,a.jsonl,3\r\n"),
	}
)

func zipped(text string) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.Bytes()
}

func hasIDs(want ...string) func(*testing.T, *dataset.Dataset) {
	return func(t *testing.T, d *dataset.Dataset) {
		for i, id := range want {
			if got, err := d.Shards[0].DocumentID(int64(i)); got != id || err != nil {
				t.Fatalf("document %d is %q, %v; want %q", i, got, err, id)
			}
		}
	}
}

func TestVariants(t *testing.T) {
	mask := []byte{0, 1, 1, 1, 0, 1}
	cases := map[string]testCase{
		"ids":         {Files: good, Open: tokenFile, Want: samples, Check: hasIDs("doc-0", `doc,"1"`, "文")},
		"by its list": {Files: good, Open: listFile, Want: samples},
		"header row":  {Files: good.With(listFile, zipped("\ufeffstart,end\n0,3\n3,5\n5,6")), Open: tokenFile, Want: samples},
		"no list":     {Files: good.With(listFile, nil), Open: tokenFile, Want: [][]int64{tokens}},
		"OLMo's mask": {
			Files: files{"input_ids.npy": good[tokenFile], "label_mask.npy": mask}, Open: "input_ids.npy",
			Set:  func(s *format.Settings) { s.SeqLen = 3 },
			Want: [][]int64{{700, 800, 900}, {500, 600, 100}}, Labels: [][]int64{{-100, 800, 900}, {500, -100, 100}},
		},
		"Open Instruct's mask": {
			Files: files{
				"token_ids_part_0000.npy": good[tokenFile], "token_ids_part_0000.csv.gz": zipped("0,3\n3,5\n5,6\n"), "labels_mask_part_0000.npy": mask,
			},
			Open: "token_ids_part_0000.npy", Want: samples, Labels: [][]int64{{-100, 800, 900}, {500, -100}, {100}},
		},
		"width from the mask": {
			Files: files{"input_ids.npy": datasettest.Encode(tensor.Uint32, 1, 2), "label_mask.npy": {1, 0}}, Open: "input_ids.npy",
			Want: [][]int64{{1, 2}}, Labels: [][]int64{{1, -100}},
		},
		"another table": {Files: files{"scores.csv.gz": zipped("0,3\n")}, Open: "scores.csv.gz", Err: "another format"},
	}
	for _, dtype := range []tensor.DType{tensor.Uint8, tensor.Uint16, tensor.Uint32, tensor.Int64} {
		cases[dtype.String()] = testCase{
			Files: good.With(tokenFile, datasettest.Encode(dtype, 1, 2, 3, 4, 5, 6)), Open: tokenFile, Want: [][]int64{{1, 2, 3}, {4, 5}, {6}},
		}
	}
	formattest.Run(t, Probe, cases)
}

func TestManyIDs(t *testing.T) {
	for _, n := range []int{2 * idsPerBlock, 2*idsPerBlock + 1} {
		var list strings.Builder
		var ids []string
		for i := range n {
			ids = append(ids, fmt.Sprintf("<urn:%x>", i*i))
			fmt.Fprintf(&list, "%d,%d,%s\n", i, i+1, ids[i])
		}
		formattest.Run(t, Probe, map[string]testCase{fmt.Sprint(n): {
			Files: files{tokenFile: bytes.Repeat([]byte{1, 1}, n), listFile: zipped(list.String())}, Open: tokenFile,
			Want: slices.Repeat([][]int64{{257}}, n), Check: hasIDs(ids...),
		}})
	}
}

func TestDamage(t *testing.T) {
	cases := map[string]testCase{
		"cut tokens": {
			Files: good.Cut(tokenFile, 9), Want: samples[:1], Problem: "needs 12 bytes of part-0-00000.npy, but 9 are present; sample 1,",
			Check: hasIDs("doc-0"),
		},
		"zero tail":    {Files: good.Patch(tokenFile, 12, make([]byte, 100)), Want: samples, Fault: "trailing_bytes: 100 bytes from byte 12"},
		"twice as big": {Files: good.Patch(tokenFile, 12, make([]byte, 12)), Want: samples, Fault: "trailing_bytes: 12 bytes from byte 12"},
		"never used":   {Files: files{tokenFile: make([]byte, 64), listFile: zipped("")}, Fault: "trailing_bytes: 64 bytes"},
		"gap":          {Files: good.With(listFile, zipped("0,3\n4,6\n")), Want: samples[:1], Problem: `sample 1 cannot be read`},
		"backwards":    {Files: good.With(listFile, zipped("0,3\n3,2\n")), Want: samples[:1], Problem: `runs from "3" to "2"`},
		"endless row":  {Files: good.With(listFile, zipped("0,3\n3,5,"+strings.Repeat("x", 3*maxRow))), Want: samples[:1], Problem: "over 1048576 bytes"},
		"not gzip":     {Files: good.With(listFile, []byte("0,3\n3,5\n5,6\n")), Problem: "invalid header"},
		"pointer":      {Files: good.With(listFile, []byte("version https://git-lfs.github.com/spec/v1\n")), Err: "Git LFS pointer"},
		"no tokens":    {Files: good.With(tokenFile, nil), Err: "part-0-00000.npy, which holds the tokens"},
	}
	for name, c := range cases {
		c.Open = listFile
		cases[name] = c
	}
	formattest.Run(t, Probe, cases)
}

func TestCutEverywhere(t *testing.T) {
	long := [][]int64{slices.Repeat([]int64{700}, 150), slices.Repeat([]int64{800, 900}, 25)}
	for _, dtype := range []tensor.DType{tensor.Uint16, tensor.Uint32} {
		c := testCase{Open: tokenFile, Want: long, Files: files{
			tokenFile: datasettest.Encode(dtype, slices.Concat(long...)...), listFile: zipped("0,150,a\n150,200,b\n"),
		}}
		formattest.CutEverywhere(t, Probe, c, tokenFile)
		formattest.CutEverywhere(t, Probe, c, listFile)
	}
}

func FuzzOpen(f *testing.F) { formattest.Fuzz(f, Probe, testCase{Files: good, Open: tokenFile}) }

// FuzzList gets past the checksum that stops most of FuzzOpen's inputs.
func FuzzList(f *testing.F) {
	f.Add("0,3,\"a\"\r\n3,6,b\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		folder := storagetest.Memory(t, good.With(listFile, zipped(text)))
		if d, err := formattest.Open(t, Probe, formattest.Defaults(), folder.File(tokenFile)); err == nil {
			datasettest.IDs(t, d)
		}
	})
}
