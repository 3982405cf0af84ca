package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/format/lalt/lalttest"
)

func inFolderOfTexts(t *testing.T, others map[string][]byte, texts ...string) {
	t.Helper()
	others["a.bin"] = textFile(texts...)
	inFolder(t, others)
}

func shownIndices(t *testing.T, args ...string) (indices []int64) {
	t.Helper()
	code, out, errOut := laltweb(t, append([]string{"show", "a.bin", "--json"}, args...)...)
	var list struct{ Samples []struct{ Index int64 } }
	if err := json.Unmarshal([]byte(out), &list); code != 0 || err != nil {
		t.Fatalf("%v: exit %d, %v: %s%s", args, code, err, out, errOut)
	}
	for _, sample := range list.Samples {
		indices = append(indices, sample.Index)
	}
	return indices
}

func TestShowPrintsTextThatCannotActOnATerminal(t *testing.T) {
	inFolderOfTexts(t, map[string][]byte{}, "one", "地\x1b[2J\r\nend")
	const want = "sample 1: 12 tokens\n地\\x1b[2J\\r\nend\n\nsample 0: 3 tokens\none\n\n"
	if _, out, _ := laltweb(t, "show", "a.bin", "1", "0", "--tokenizer", "bytes"); out != want {
		t.Errorf("got %q", out)
	}
	if _, out, _ := laltweb(t, "show", "a.bin", "--limit=1", "--color=always"); !strings.Contains(out, "\x1b[36m 110") || !strings.HasSuffix(out, "1 of 2 samples shown.\n") {
		t.Errorf("got %q", out)
	}
	if code, _, errOut := laltweb(t, "show", "a.bin", "2"); code != exitUsage || !strings.Contains(errOut, "the dataset has 2") {
		t.Errorf("exit %d: %s", code, errOut)
	}
}

func TestShowFiltersAndSorts(t *testing.T) {
	inFolderOfTexts(t, map[string][]byte{}, "abcd", strings.Repeat("spam and eggs\n", 9), "aab", "x")
	if got := shownIndices(t, "--sort=-repeated", "--where", "distinct<1", "--where=length>1"); !slices.Equal(got, []int64{1, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestSampleNumbersAsPeopleSaveThem(t *testing.T) {
	files := map[string][]byte{
		"lines": []byte("3\n1\n"), "excel": []byte("\uFEFFindex\r\n1\r\n\r\n3\r\n"), "json": []byte("[\n 1, 3,\n 3]"), "row": []byte("1; 3"),
		"mac":     []byte("index\r1\r3\r"),
		"savetxt": []byte("1.000000000000000000e+00\n3.000000000000000000e+00\n"), "powershell": []byte("\xff\xfe1\x00\r\x00\n\x003\x00"),
	}
	good := slices.Collect(maps.Keys(files))
	files["table"], files["typo"] = []byte(",index\n0,1\n1,3\n"), []byte("1\n3x\n")
	files["none"] = []byte("index\n")
	inFolderOfTexts(t, files, "a", "b", "c", "d")
	if rest := shownIndices(t, "--drop", "none"); len(rest) != 4 {
		t.Errorf("a heading alone leaves %v", rest)
	}
	for _, name := range good {
		if kept, rest := shownIndices(t, "--keep", name), shownIndices(t, "--drop", name); !slices.Equal(append(kept, rest...), []int64{1, 3, 0, 2}) {
			t.Errorf("%s keeps %v and leaves %v", name, kept, rest)
		}
	}
	for name, want := range map[string]string{"table": "line 2 has 2 values", "typo": `line 2 has "3x"`, "absent": "absent"} {
		if code, _, errOut := laltweb(t, "show", "a.bin", "--keep", name); code != exitUsage || !strings.Contains(errOut, want) {
			t.Errorf("%s: exit %d: %s", name, code, errOut)
		}
	}
}

func TestTheDifferenceOfTwoVersions(t *testing.T) {
	old := lalttest.File(256, []int64{'b'}, []int64{'z'}, []int64{'d', 'd'})
	inFolderOfTexts(t, map[string][]byte{"v1/a.bin": old, "cut.bin": old[:len(old)-2]}, "a", "b", "c", "dd")
	if kept, added := shownIndices(t, "--in", "v1"), shownIndices(t, "--not-in", "v1/a.bin"); !slices.Equal(append(kept, added...), []int64{1, 3, 0, 2}) {
		t.Errorf("%v were kept and %v added", kept, added)
	}
	for other, want := range map[string]string{"cut.bin": "is damaged", "nowhere": "there is no dataset"} {
		if code, _, errOut := laltweb(t, "show", "a.bin", "--not-in", other); code == 0 || !strings.Contains(errOut, want) {
			t.Errorf("%s: exit %d: %s", other, code, errOut)
		}
	}
}

func TestADatasetsProblemIsToldOnce(t *testing.T) {
	whole := lalttest.File(9, []int64{1}, []int64{2, 3})
	inFolder(t, map[string][]byte{"failed.parquet": []byte("PAR1garbagePAR1"), "damaged.bin": whole[:len(whole)-2]})
	for _, file := range []string{"failed.parquet", "damaged.bin"} {
		if _, _, errOut := laltweb(t, "show", file); strings.Count(errOut, file) != 1 {
			t.Errorf("%s: %s", file, errOut)
		}
	}
}
