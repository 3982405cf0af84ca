// Package datasettest makes datasets in memory, and reads them back, for tests.
package datasettest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// NoTokenizer knows nothing of the ids.
var NoTokenizer = dataset.Tokenization{BOS: vocab.None, EOS: vocab.None, Pad: vocab.None}

// Encode returns integers as stored in an integer type.
func Encode(dtype tensor.DType, values ...int64) []byte {
	var data []byte
	for _, v := range values {
		data = append(data, tensor.Bytes([]int64{v})[:dtype.Size()]...)
	}
	return data
}

// Column returns a column that holds rows back to back.
func Column(tb testing.TB, dtype tensor.DType, rows [][]int64) dataset.Column {
	tb.Helper()
	folder := storagetest.Memory(tb, map[string][]byte{"test.bin": Encode(dtype, slices.Concat(rows...)...)})
	return dataset.Column{Source: folder.File("test.bin"), DType: dtype}
}

// Shard returns a shard of documents. Each is stored after gap copies of the
// id 1, which a correct reader never sees.
func Shard(tb testing.TB, dtype tensor.DType, gap int, samples [][]int64) *dataset.Shard {
	tb.Helper()
	var index dataset.IndexBuilder
	var rows [][]int64
	for _, sample := range samples {
		index.Add(int64(len(sample)))
		rows = append(rows, slices.Repeat([]int64{1}, gap), sample)
	}
	ids := Column(tb, dtype, rows)
	return &dataset.Shard{
		Layout:  &dataset.Layout{Index: index.Finish(), DType: dtype, Unit: dataset.Document},
		Columns: dataset.Columns{IDs: ids, Gap: int64(gap)},
		Path:    "test.bin",
		Files:   []*storage.File{ids.Source.(*storage.File)},
		Key:     fmt.Sprint(xxh3.HashString(fmt.Sprint(dtype, samples))),
	}
}

// Read returns every sample, whole and with all its columns.
func Read(tb testing.TB, d *dataset.Dataset) []dataset.Sample {
	tb.Helper()
	samples := make([]dataset.Sample, d.Len())
	for i := range samples {
		samples[i] = d.Find(int64(i), 0, math.MaxInt64)
	}
	if err := new(dataset.Reader).Read(samples, dataset.Extras{Labels: true, Attention: true}); err != nil {
		tb.Fatal(err)
	}
	return samples
}

// IDs returns every sample's ids, having checked that look-ups and the scan agree on them.
func IDs(tb testing.TB, d *dataset.Dataset) [][]int64 {
	tb.Helper()
	scanned := make([][]int64, d.Len())
	var scanner dataset.Scanner
	for number, shard := range d.Shards {
		for _, part := range shard.Parts() {
			err := scanner.Scan(tb.Context(), part, func(b *dataset.Block) error {
				for i := range b.Len() {
					sample := &scanned[d.FirstSample(number)+b.First+int64(i)]
					for k := b.Starts[i]; k < b.Ends[i]; k++ {
						*sample = append(*sample, b.Exact(int(k)))
					}
				}
				return nil
			})
			if err != nil {
				tb.Fatal(err)
			}
		}
	}
	ids := make([][]int64, d.Len())
	for i, sample := range Read(tb, d) {
		if ids[i] = sample.Tokens; !slices.Equal(ids[i], scanned[i]) {
			tb.Fatalf("sample %d is %v by look-up, but %v in a scan", i, ids[i], scanned[i])
		}
	}
	return ids
}
