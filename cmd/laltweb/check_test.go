package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/format/lalt/lalttest"
)

func TestCheckGatesAPipeline(t *testing.T) {
	inFolder(t, map[string][]byte{
		"clean.bin":  lalttest.File(10, []int64{1, 2}),
		"twice.bin":  lalttest.File(10, []int64{1}, []int64{1}),
		"wild.bin":   lalttest.File(10, []int64{11}),
		"cut.bin":    lalttest.File(10, []int64{1}, []int64{2, 3})[:25],
		"broken.bin": []byte("this is plain text, and no token file\n"),
	})
	for line, want := range map[string]struct {
		code   int
		phrase string
	}{
		"clean.bin --strict": {0, "found nothing\n  skipped  tokenizer_mismatch: needs --tokenizer"},
		"twice.bin":          {0, "twice: 1 warning\n  warning  duplicate_sample: 1 sample repeats"},
		"twice.bin --strict": {1, "duplicate_sample"},
		"twice.bin --strict --accept length_cap,duplicate_sample": {0, "twice: 1 accepted\n  warning  duplicate_sample (accepted): "},
		"twice.bin wild.bin --accept duplicate_sample":            {1, "Check that --tokenizer"},
		"twice.bin --accept twice":                                {2, `no finding "twice"`},
		"twice.bin --chat-template lama":                          {2, "llama3"},
		"clean.bin":                                               {0, "clean: not fully checked: "},
		"clean.bin wild.bin":                                      {1, "wild: 1 error\n  error    id_out_of_range"},
		"cut.bin":                                                 {1, "damaged_file"},
		"broken.bin":                                              {1, "broken: failed: "},
		"broken.bin --json":                                       {1, `"findings": []`},
		"twice.bin --json":                                        {0, `"code": "duplicate_sample"`},
		"clean.bin absent.bin":                                    {2, "absent.bin"},
		"":                                                        {2, "give a PATH"},
	} {
		if code, stdout, stderr := laltweb(t, strings.Fields("check "+line)...); code != want.code || !strings.Contains(stdout+stderr, want.phrase) {
			t.Errorf("%s: exit %d, want %d with %q:\n%s%s", line, code, want.code, want.phrase, stdout, stderr)
		}
	}
}

func TestCheckEndsWithItsTotals(t *testing.T) {
	inFolder(t, map[string][]byte{"one.bin": lalttest.File(10, []int64{1}), "two.bin": lalttest.File(10, []int64{1}, []int64{1})})
	_, stdout, _ := laltweb(t, "check", ".")
	_, listing, _ := laltweb(t, "check", ".", "--json")
	skipped := strings.Count(listing, `"reason"`)
	totals := regexp.MustCompile(fmt.Sprintf(`\n\d+ checks ran, 1 found something, %d could not run\n$`, skipped))
	if strings.Count(stdout, "--model") != 1 || strings.Contains(stdout, "no findings") || !totals.MatchString(stdout) {
		t.Errorf("%d checks were skipped, and it says:\n%s", skipped, stdout)
	}
}

func TestInfoSaysWhatIsTrained(t *testing.T) {
	inFolder(t, map[string][]byte{"sft.jsonl": []byte(`{"input_ids": [1, 2, 3, 4], "completion_mask": [0, 0, 0, 1]}`)})
	if _, stdout, stderr := laltweb(t, "info", "."); !strings.Contains(stdout, "1 of 4 tokens (25%), by completion_mask") {
		t.Errorf("got %s%s", stdout, stderr)
	}
}

func TestIndexInPartsLeavesNothingToScan(t *testing.T) {
	inFolder(t, map[string][]byte{
		"set_00.bin": lalttest.File(10, []int64{1, 2}, []int64{3}),
		"set_01.bin": lalttest.File(10, []int64{3}, []int64{12}),
		"set_02.bin": lalttest.File(10, []int64{1, 2}, nil),
	})
	entries := func() (names []string) {
		listing, _ := os.ReadDir(os.Getenv("LALTWEB_CACHE_DIR"))
		for _, entry := range listing {
			names = append(names, entry.Name())
		}
		return names
	}
	for _, part := range []string{"1/2", "0/2"} {
		if code, _, stderr := laltweb(t, "index", ".", "--part", part); code != 0 {
			t.Fatal(stderr)
		}
	}
	indexed := entries()
	_, merged, _ := laltweb(t, "check", ".", "--json")
	// A scan would have cached its results. Only the matching of the hashes is new.
	if added := slices.DeleteFunc(entries(), func(name string) bool { return slices.Contains(indexed, name) }); len(added) != 1 {
		t.Errorf("the check added %d entries to the cache", len(added))
	}
	_, alone, _ := laltweb(t, "check", ".", "--json", "--cache-dir", t.TempDir())
	var report struct{ Datasets []struct{ Findings []any } }
	if err := json.Unmarshal([]byte(alone), &report); err != nil || len(report.Datasets[0].Findings) != 3 {
		t.Fatalf("%v: %s", err, alone)
	}
	if diff := cmp.Diff(alone, merged); diff != "" {
		t.Errorf("(-one process +parts):\n%s", diff)
	}
}
