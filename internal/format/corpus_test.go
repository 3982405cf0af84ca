package format_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
)

type tuningCounts struct {
	Tokens  int64  `json:"n_tokens"`
	Trained int64  `json:"n_trained_tokens"`
	Hash    string `json:"ids_sha256"`
}

type tuningSet struct {
	Path, Format string
	tuningCounts
	Rows     int64                   `json:"n_rows"`
	Examples int64                   `json:"n_examples"`
	Padding  int64                   `json:"n_padding_tokens"`
	Columns  map[string]tuningCounts `json:"per_column"`
	Bounded  *bool                   `json:"boundaries_stored"`
}

func count(t *testing.T, d *dataset.Dataset) (counts tuningCounts) {
	hash := sha256.New()
	for _, sample := range datasettest.Read(t, d) {
		fmt.Fprintln(hash, strings.Trim(fmt.Sprint(sample.Tokens), "[]"))
		for _, label := range sample.Labels {
			if label != dataset.IgnoredLabel {
				counts.Trained++
			}
		}
	}
	counts.Tokens, counts.Hash = d.Tokens(), fmt.Sprintf("%x", hash.Sum(nil))
	return counts
}

func TestFineTuningSetsOfRealWriters(t *testing.T) {
	list := storagetest.Corpus(t, "../cases/tuning/expected.json")
	text, _ := os.ReadFile(list)
	var sets []tuningSet
	if err := json.Unmarshal(text, &sets); err != nil {
		t.Fatal(err)
	}
	for _, set := range sets {
		path := filepath.Join(filepath.Dir(list), set.Path)
		if strings.HasPrefix(set.Format, "save_to_disk") {
			whole, _ := filepath.Glob(path + "/*.arrow")
			split, _ := filepath.Glob(path + "/*/*.arrow")
			path = append(whole, split...)[0]
		} else if set.Format != "parquet" {
			continue
		}
		t.Run(set.Path, func(t *testing.T) { set.check(t, path) })
	}
}

func (set tuningSet) check(t *testing.T, path string) {
	open := func(column string) *dataset.Dataset {
		file, _ := storagetest.Locate(t, path)
		settings := formattest.Defaults()
		settings.Column = column
		d, err := formattest.Open(t, probeOf(path), settings, file)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	d := open("")
	if shard := d.Shards[0]; d.Len() != set.Rows || shard.Faults != nil || shard.Problem != "" {
		t.Errorf("%d rows, the faults %v and the problem %q", d.Len(), shard.Faults, shard.Problem)
	}
	if examples := d.Unpacked(); set.Bounded == nil && (examples.Len() != set.Examples || d.Tokens()-examples.Tokens() != set.Padding) {
		t.Errorf("%d examples and %d tokens of padding", examples.Len(), d.Tokens()-examples.Tokens())
	}
	if set.Columns == nil {
		if got := count(t, d); got != set.tuningCounts {
			t.Errorf("got %+v, want %+v", got, set.tuningCounts)
		}
		return
	}
	for column, want := range set.Columns {
		if got := count(t, open(column)); got.Hash != want.Hash {
			t.Errorf("%s alone is %+v, want %+v", column, got, want)
		}
	}
	prompt := set.Columns["prompt_ids"].Tokens + set.Columns["prompt_input_ids"].Tokens
	for _, side := range []*dataset.Dataset{d, d.Partner} {
		if side == nil {
			continue
		}
		answer := set.Columns[side.Shards[0].Lists[0].Name]
		if got := count(t, side); got.Tokens != prompt+answer.Tokens || got.Trained != answer.Trained {
			t.Errorf("%q has %+v, want a prompt of %d and %+v", side.Side, got, prompt, answer)
		}
	}
}
