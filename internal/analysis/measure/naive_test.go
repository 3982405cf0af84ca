package measure

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	_ "laltweb/internal/fixedseed"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

type counts map[int64]int64

func (c counts) Of(id int64) int64 { return c[id] }

// A specimen is a random dataset, and the same samples as plain lists.
type specimen struct {
	Inputs
	samples, labels [][]int64
	counts          counts
}

func drawSpecimen(t *testing.T, r *rapid.T) specimen {
	s := specimen{counts: counts{}}
	ids := rapid.SampledFrom([]int64{0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 97, 255, -1, 70_000, 1 << 40})
	var shards []*dataset.Shard
	for range rapid.IntRange(1, 3).Draw(r, "shards") {
		samples := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) []int64 {
			return slices.Repeat(rapid.SliceOfN(ids, 0, 20).Draw(r, "ids"), rapid.IntRange(1, 4).Draw(r, "times"))
		}), 0, 70).Draw(r, "samples")
		var labels [][]int64
		for _, sample := range samples {
			own := make([]int64, len(sample))
			for i, id := range sample {
				if s.counts[id]++; (i+len(sample))%3 == 0 {
					own[i] = dataset.IgnoredLabel
				}
			}
			labels = append(labels, own)
		}
		shard := datasettest.Shard(t, tensor.Int64, 0, samples)
		shard.Labels, shard.Path = datasettest.Column(t, tensor.Int32, labels), fmt.Sprint(len(shards))
		shards, s.samples, s.labels = append(shards, shard), append(s.samples, samples...), append(s.labels, labels...)
	}
	tokenization := datasettest.NoTokenizer
	tokenization.Vocabulary, tokenization.VocabSize = bytesVocabulary(t), 256
	s.Inputs = Inputs{
		Data: dataset.New(shards, tokenization), blockTokens: rapid.Int64Range(0, 30).Draw(r, "block"),
		TokenCounts: func(context.Context) (TokenCounts, error) { return s.counts, nil },
	}
	return s
}

func bytesVocabulary(t *testing.T) *vocab.Vocabulary {
	v, err := vocab.NewLibrary().Open(nil, "bytes")
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// naive returns a measure of every sample, as its definition reads.
func (s specimen) naive(name string) (values []float64) {
	for i, ids := range s.samples {
		var total float64
		seenIDs, seenSpans, repeated := map[int64]bool{}, map[string]bool{}, map[int]bool{}
		for at, id := range ids {
			switch name {
			case "length":
				total++
			case "trained":
				if s.labels[i][at] != dataset.IgnoredLabel {
					total++
				}
			case "distinct":
				seenIDs[id] = true
				total = float64(len(seenIDs))
			case "bytes_per_token":
				total += float64(len(s.Data.Vocabulary.Bytes(id)))
			case "surprisal":
				total -= math.Log2(float64(s.counts[id]) / float64(s.Data.Tokens()))
			case "repeated":
				if at < 12 {
					continue
				}
				span := fmt.Sprint(ids[at-12 : at+1])
				for k := at - 12; seenSpans[span] && k <= at; k++ {
					repeated[k] = true
				}
				seenSpans[span], total = true, float64(len(repeated))
			}
		}
		if name != "length" && name != "trained" {
			total /= float64(len(ids))
		}
		values = append(values, total)
	}
	return values
}

// series returns a measure that is held in memory or not, at random.
func (s specimen) series(t *testing.T, r *rapid.T, name string) *Series {
	series, err := Find(t.Context(), s.Inputs, name)
	if err == nil {
		series, err = series.Loaded(t.Context(), rapid.SampledFrom([]int64{0, 1 << 30}).Draw(r, "limit"), nil)
	}
	if err != nil {
		r.Fatal(err)
	}
	return series
}

// drawSelection returns some samples, or nil for all, and the same as a list.
func (s specimen) drawSelection(r *rapid.T) (selected *dataset.Selection, listed []int64) {
	every := rapid.Int64Range(1, 3).Draw(r, "every")
	selected = dataset.NewSelection(s.Data.Len())
	for sample := int64(0); sample < s.Data.Len(); sample += every {
		selected.Add(sample)
		listed = append(listed, sample)
	}
	if every == 1 {
		return nil, listed
	}
	return selected, listed
}
