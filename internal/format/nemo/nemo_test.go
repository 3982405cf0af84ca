package nemo

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/format/formattest"
)

var (
	ids = [][]int64{{1, 70000, 2, 1, 300, 2}, {1, 9}, {1, 70000, 2, 1, 300, 2}}
	// Each entry of a mask governs the next token.
	labels = [][]int64{{-100, -100, 2, -100, -100, 2}, {-100, 9}, {-100, -100, 2, -100, -100, 2}}
)

func saved(tb testing.TB, name string, rows int) formattest.Case {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return formattest.Case{Files: formattest.Files{"a.npy": data}, Open: "a.npy", Want: ids[:rows], Labels: labels[:rows]}
}

func TestFiles(t *testing.T) {
	sound := saved(t, "packed.npy", 2)
	sound.Check = func(t *testing.T, d *dataset.Dataset) {
		if examples := d.Unpacked().Len(); examples != 3 {
			t.Errorf("%d examples", examples)
		}
	}
	data := sound.Files["a.npy"]
	changed := func(data []byte, rows int, problem, err string) formattest.Case {
		return formattest.Case{Files: formattest.Files{"a.npy": data}, Open: "a.npy", Want: ids[:rows], Labels: labels[:rows], Problem: problem, Err: err}
	}
	replaced := func(old, with string) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	withRow := func(list string) []byte {
		return append(bytes.Clone(data[:bytes.IndexByte(data, '\n')+1]), "\x80\x04}\x8c\x09input_ids"+list+"s."...)
	}
	// Each level is a list of 100 of the level before.
	bomb := "]q\x00"
	for level := range byte(8) {
		bomb += "]q" + string(level+1) + "(" + strings.Repeat("h"+string(level), 100) + "e"
	}
	formattest.Run(t, Probe, map[string]formattest.Case{
		"sound":                          sound,
		"numpy values, and a row reused": saved(t, "numpy_values.npy", 3),
		"cut in a row":                   changed(data[:len(data)-20], 1, "from row 2 on: it cannot be unpacked: at its byte", ""),
		"fewer rows than claimed":        changed(replaced("(2,)", "(5,)"), 2, "the header calls for 5 rows", ""),
		"other code":                     changed(replaced("ndarray", "ndarrax"), 0, "", `it names "numpy.ndarrax"), and pickles are never run`),
		"a list that holds itself":       changed(withRow("]q\x00h\x00a"), 0, "", "far larger than the file"),
		"lists that multiply":            changed(withRow("("+bomb+"t"), 0, "", "far larger than the file"),
	})
}

func TestCutEverywhere(t *testing.T) {
	formattest.CutEverywhere(t, Probe, saved(t, "packed.npy", 2), "a.npy")
}

func FuzzOpen(f *testing.F) {
	formattest.Fuzz(f, Probe, saved(f, "packed.npy", 2), saved(f, "numpy_values.npy", 3))
}
