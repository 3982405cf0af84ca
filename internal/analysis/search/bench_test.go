package search

import (
	"math/rand/v2"
	"testing"

	"laltweb/internal/analysis/search/regex"
	"laltweb/internal/tensor"
)

func BenchmarkCount(b *testing.B) {
	const tokens = 4 << 20
	v := openVocabulary(b, "gpt2")
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, uint64(v.Size()-257))
	for _, data := range []struct {
		name   string
		dtype  tensor.DType
		length int
	}{{"long", tensor.Int32, 450}, {"short", tensor.Int32, 24}, {"uint16", tensor.Uint16, 450}} {
		samples := make([][]int64, tokens/data.length)
		for i := range samples {
			for range data.length {
				samples[i] = append(samples[i], 256+int64(zipf.Uint64())) // The first 256 are single bytes.
			}
		}
		d := datasetOf(b, v, data.dtype, 1, samples)
		for _, query := range []struct {
			name string
			Query
		}{
			{"rare ids", Query{IDs: []int64{900, 5000, 70, 31000}}},
			{"frequent ids", Query{IDs: []int64{256, 257, 256, 258}}},
			{"one id", Query{IDs: []int64{256}}},
			{"phrase", Query{Text: "of the people"}},
			{"ignore case", Query{Text: "The quick brown fox", IgnoreCase: true}},
			{"word", Query{Text: " the"}},
			{"everywhere", Query{Text: " "}},
			{"letter", Query{Text: "e"}},
			{"emails", Query{Regex: regex.Named("email")}},
			{"titles", Query{Regex: `(?i)\b(king|queen|duke) of \w+`}},
			{"words", Query{Regex: `\w+`}},
		} {
			s := must(New(d, query.Query))
			b.Run(data.name+"/"+query.name, func(b *testing.B) {
				for b.Loop() {
					must(s.Count(b.Context(), nil, nil))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/tokens, "ns/token")
			})
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	d := datasetOf(b, openVocabulary(b, "o200k_base"), tensor.Int32, 0, nil)
	for b.Loop() {
		must(New(d, Query{Text: "The quick brown fox jumps over the lazy dog", IgnoreCase: true}))
	}
}
