package checks

import (
	"math"
	"math/rand/v2"
	"testing"

	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// zipfDataset returns 32M of GPT-2's ids, laid out as in a LALT file.
func zipfDataset(b *testing.B, dtype tensor.DType, meanLength float64) *dataset.Dataset {
	b.Helper()
	v, err := vocab.NewLibrary().Open(storage.NewStore().Snapshot(b.Context()), "gpt2")
	if err != nil {
		b.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 0))
	zipf := make([]int64, 1<<20)
	for i := range zipf {
		zipf[i] = 255 + int64(math.Pow(50_000, float64(i)/float64(len(zipf)))) // The first 256 are single bytes, which are rarer.
	}
	var index dataset.IndexBuilder
	ids := make([]int64, 0, 33<<20)
	for len(ids) < 32<<20 {
		length := 1 + int64(meanLength*math.Exp(r.NormFloat64()/2-0.125))
		index.Add(length)
		ids = append(ids, length)
		for range length - 1 {
			ids = append(ids, pick(r, zipf...))
		}
		ids = append(ids, v.EOS)
	}
	file := storagetest.Folder(b, map[string][]byte{"zipf.bin": datasettest.Encode(dtype, ids...)}).File("zipf.bin")
	shard := &dataset.Shard{
		Layout:  &dataset.Layout{Index: index.Finish(), DType: dtype, Unit: dataset.Document},
		Columns: dataset.Columns{IDs: dataset.Column{Source: file, DType: dtype}, Gap: 1},
	}
	return dataset.New([]*dataset.Shard{shard}, dataset.Tokenization{Vocabulary: v, BOS: v.BOS, EOS: v.EOS, Pad: v.Pad, VocabSize: int64(v.Size())})
}

func BenchmarkAnalyses(b *testing.B) {
	for _, c := range []struct {
		name       string
		dtype      tensor.DType
		meanLength float64
	}{{"long", tensor.Int32, 450}, {"short", tensor.Int32, 24}, {"16-bit", tensor.Uint16, 450}} {
		b.Run(c.name, func(b *testing.B) {
			d, a := zipfDataset(b, c.dtype, c.meanLength), resources(nil, 1<<30)
			observed := analyze(b, a, d).Observations
			measure := func(name string, work func() error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						if err := work(); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(float64(b.Elapsed())/float64(int64(b.N)*d.Tokens()), "ns/token")
				})
			}
			measure("observe", func() error { _, err := Observe(b.Context(), a, d, nil); return err })
			measure("duplicates", func() error { _, err := duplicates.Find(b.Context(), a, d, nil); return err })
			measure("compare", func() error { compared(b, a, observed, observed); return nil })
		})
	}
}
