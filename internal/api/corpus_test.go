package api

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/storage/storagetest"
)

// A corpusDataset is what the field's own libraries read from a real file.
type corpusDataset struct {
	Path, Tokenizer string
	Samples         int64 `json:"n_samples"`
	Tokens          int64 `json:"n_tokens"`
	Duplicates      int64 `json:"n_duplicates"`
	Distinct        int64 `json:"n_distinct"`
	Lengths         map[string]float64
	IDsHash         string `json:"ids_sha256"`
	TextHash        string `json:"text_sha256"`
	Search          map[string]int64
}

// forEachCorpusDataset serves each real dataset and calls check with its name.
func forEachCorpusDataset(t *testing.T, check func(s *site, name string, want corpusDataset)) {
	t.Helper()
	data, err := os.ReadFile(storagetest.Corpus(t, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected struct{ Datasets []corpusDataset }
	if err := json.Unmarshal(data, &expected); err != nil || len(expected.Datasets) == 0 {
		t.Fatal("expected.json lists no dataset: ", err)
	}
	for _, want := range expected.Datasets {
		t.Run(want.Path, func(t *testing.T) {
			var settings catalog.Settings
			if want.Tokenizer != "" {
				settings.Tokenizer = storagetest.Corpus(t, want.Tokenizer)
			}
			s := servePath(t, storagetest.Corpus(t, want.Path), withSettings(settings))
			entries := s.catalog.Entries()
			if len(entries) != 1 {
				t.Fatalf("%d datasets, want 1", len(entries))
			}
			check(s, entries[0].Name, want)
		})
	}
}

func TestCorpusSamples(t *testing.T) {
	forEachCorpusDataset(t, func(s *site, name string, want corpusDataset) {
		got := fetch[struct {
			corpusDataset
			Tokenizer any
			State     string
		}](s, name)
		if got.State != "ready" || got.Samples != want.Samples || got.Tokens != want.Tokens {
			s.Fatalf("got %s", s.get(name).body)
		}
		for figure, value := range want.Lengths {
			if math.Abs(got.Lengths[figure]-value) > 1e-9 {
				s.Errorf("%s is %v, want %v", figure, got.Lengths[figure], value)
			}
		}

		query := "?limit=3000"
		if want.TextHash != "" {
			query += "&include=text"
		}
		ids, text := sha256.New(), sha256.New()
		for query != "" {
			page := fetch[sampleList](s, name+"/samples"+query)
			for _, sample := range page.Samples {
				fmt.Fprintln(ids, strings.Trim(fmt.Sprint(sample.Tokens), "[]"))
				fmt.Fprintln(text, sample.Text)
			}
			query = page.Next
		}
		if fmt.Sprintf("%x", ids.Sum(nil)) != want.IDsHash {
			s.Error("the ids differ")
		}
		if want.TextHash != "" && fmt.Sprintf("%x", text.Sum(nil)) != want.TextHash {
			s.Error("the text differs")
		}
	})
}

func TestCorpusTokenizersAreFound(t *testing.T) {
	s := servePath(t, storagetest.Corpus(t, "lalt/data"))
	for name, want := range map[string]string{
		"v17_bpe": "chinese_bpe.model", "dialogue_bpe": "chinese_bpe.model", "chinese_v2_bpe": "chinese_bpe_v2.model",
	} {
		if got := fetch[catalog.Stats](s, name).Tokenizer; got == nil || got.Name != want {
			t.Errorf("%s has tokenizer %v, want %s", name, got, want)
		}
	}
}

func TestWholeCorpusOpens(t *testing.T) {
	s := servePath(t, storagetest.Corpus(t, ""))
	entries := s.catalog.Entries()
	if len(entries) != 36 {
		t.Errorf("%d datasets, want 36", len(entries))
	}
	for _, entry := range entries {
		if stats := fetch[catalog.Stats](s, entry.Name); stats.State != catalog.Ready {
			t.Errorf("%s is %s: %s", entry.Name, stats.State, *stats.Problem)
		}
	}
}
