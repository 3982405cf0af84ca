package discover

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
)

// readExpected fills cases from a folder of the corpus, whose path it returns.
func readExpected(t *testing.T, folder string, cases any) string {
	t.Helper()
	dir := storagetest.Corpus(t, "../cases/"+folder)
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err == nil {
		err = json.Unmarshal(data, cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func openGroup(t *testing.T, g *Group) *dataset.Dataset {
	t.Helper()
	shards, err := (&format.Opener{Settings: formattest.Defaults()}).Open(t.Context(), g.Members, format.Plan{})
	if err != nil {
		t.Fatal(err)
	}
	for _, shard := range shards {
		if shard.Problem != "" || shard.Faults != nil || g.Missing != nil {
			t.Errorf("%s: %s %v %v", shard.Path, shard.Problem, shard.Faults, g.Missing)
		}
	}
	return dataset.New(shards, datasettest.NoTokenizer)
}

func TestLayoutsOfOtherTools(t *testing.T) {
	var cases []struct {
		Path     string
		Datasets map[string]int
	}
	dir := readExpected(t, "layouts", &cases)
	for _, c := range cases {
		got := map[string]int{}
		for _, g := range run(t, Search{Sources: []Source{{Path: filepath.Join(dir, c.Path)}}}).Groups {
			got[g.Name] = len(openGroup(t, g).Shards)
		}
		if diff := cmp.Diff(c.Datasets, got); diff != "" {
			t.Error(c.Path, diff)
		}
	}
}

type setFigures struct {
	Rows     int64  `json:"n_rows"`
	Examples int64  `json:"n_examples"`
	Trained  int64  `json:"n_trained_tokens"`
	Hash     string `json:"ids_sha256"`
}

func figuresOf(t *testing.T, d *dataset.Dataset) setFigures {
	figures, hash := setFigures{Rows: d.Len(), Examples: d.Unpacked().Len(), Trained: d.Tokens()}, sha256.New()
	for _, ids := range datasettest.IDs(t, d) {
		fmt.Fprintln(hash, strings.Trim(fmt.Sprint(ids), "[]"))
	}
	for _, sample := range datasettest.Read(t, d) {
		figures.Trained -= int64(len(slices.DeleteFunc(sample.Labels, func(label int64) bool { return label != dataset.IgnoredLabel })))
	}
	figures.Hash = fmt.Sprintf("%x", hash.Sum(nil))
	return figures
}

func TestRowWiseSetsOfRealWriters(t *testing.T) {
	var sets []struct {
		Path, Format string
		setFigures
	}
	dir := readExpected(t, "tuning", &sets)
	for _, set := range sets {
		if set.Format == "parquet" || strings.HasPrefix(set.Format, "save_to_disk") {
			continue
		}
		groups := run(t, Search{Sources: []Source{{Path: filepath.Join(dir, set.Path)}}}).Groups
		if got := figuresOf(t, openGroup(t, groups[0])); got != set.setFigures || len(groups) != 1 {
			t.Errorf("%s gives %d datasets, with %+v, want %+v", set.Path, len(groups), got, set.setFigures)
		}
	}
}
