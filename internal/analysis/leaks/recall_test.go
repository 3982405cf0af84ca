package leaks

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// shakespeare returns the words of one split of Tiny Shakespeare.
func shakespeare(t *testing.T, words *tokenizer, split string) []string {
	corpus := os.Getenv("LALTWEB_CORPUS")
	if corpus == "" {
		t.Skip("LALTWEB_CORPUS is not set")
	}
	var ids []int64
	for _, id := range tensor.Cast[uint16](must(os.ReadFile(filepath.Join(corpus, "nanogpt", "gen_gpt2", split+".bin")))) {
		ids = append(ids, int64(id))
	}
	return strings.Fields(string(words.AppendText(nil, ids, true)))
}

// With -v this prints the rates that docs/leaks.md gives.
func TestRecallOfPlantedItems(t *testing.T) {
	const itemWords, documentWords = 40, 300
	words, random := newTokenizer(t, "gpt2"), rand.New(rand.NewPCG(1, 2))
	documents := slices.Collect(slices.Chunk(shakespeare(t, words, "train"), documentWords))
	var items Texts
	for item := range slices.Chunk(shakespeare(t, words, "val"), itemWords) {
		items = append(items, []string{strings.Join(item, " ")})
	}
	items = items[:500]
	replacing := func(oneIn int) func(string) string {
		return func(item string) string {
			fields := strings.Fields(item)
			for _, at := range random.Perm(itemWords)[:itemWords/oneIn] {
				fields[at] = "zounds"
			}
			return strings.Join(fields, " ")
		}
	}
	for _, test := range []struct {
		name    string
		plant   func(item string) string
		windows bool
		// At least and at most this many of the 500 are to be found.
		least, most int
	}{
		{"not planted", func(string) string { return "" }, false, 0, 0},
		{"copied", strings.Clone, false, 500, 500},
		{"in capitals, with other punctuation", func(item string) string {
			return strings.NewReplacer(" ", "\n ", ",", "", ".", "!").Replace(strings.ToUpper(item))
		}, false, 500, 500},
		{"in a stream cut every 32 tokens", strings.Clone, true, 500, 500},
		{"with the last quarter left out", func(item string) string { return strings.Join(strings.Fields(item)[:itemWords*3/4], " ") }, false, 500, 500},
		{"with 1 word in 20 replaced", replacing(20), false, 490, 500},
		{"with 1 word in 10 replaced", replacing(10), false, 300, 500},
		{"with 1 word in 5 replaced", replacing(5), false, 0, 250},
	} {
		var samples [][]int64
		for i, document := range documents {
			text := strings.Join(document, " ")
			if i < len(items) {
				text = strings.Join(document[:100], " ") + " " + test.plant(items[i][0]) + " " + strings.Join(document[100:], " ")
			}
			samples = append(samples, append(words.encode(text), words.EOS))
		}
		unit := dataset.Document
		if test.windows {
			samples, unit = slices.Collect(slices.Chunk(slices.Concat(samples...), 32)), dataset.Window
		}
		report := find(t, datasetOf(t, words.Vocabulary, unit, samples), items)
		t.Logf("%s: %d of %d found, in %d samples", test.name, len(report.Leaks), len(items), report.Samples)
		if len(report.Leaks) < test.least || len(report.Leaks) > test.most {
			t.Errorf("%s: %d found", test.name, len(report.Leaks))
		}
		for item, samples := range named(report) {
			if !test.windows && !slices.Equal(samples, []int64{item}) {
				t.Errorf("%s: item %d names %v", test.name, item, samples)
			}
		}
	}
}
