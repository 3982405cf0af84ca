package dataset_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/tensor"
)

func TestScanAndLookUpReturnWhatWasStored(outer *testing.T) {
	ids := map[tensor.DType]*rapid.Generator[int64]{
		tensor.Uint8: rapid.Int64Range(0, math.MaxUint8), tensor.Int16: rapid.Int64Range(math.MinInt16, math.MaxInt16),
		tensor.Uint16: rapid.Int64Range(0, math.MaxUint16), tensor.Int32: rapid.Int64Range(math.MinInt32, math.MaxInt32),
		tensor.Uint32: rapid.Int64Range(0, math.MaxUint32), tensor.Int64: rapid.Int64(),
	}
	rapid.Check(outer, func(t *rapid.T) {
		dtype := rapid.SampledFrom([]tensor.DType{tensor.Uint8, tensor.Int16, tensor.Uint16, tensor.Int32, tensor.Uint32, tensor.Int64}).Draw(t, "dtype")
		samples := rapid.SliceOfN(rapid.SliceOfN(ids[dtype], 0, 40), 1, 30).Draw(t, "samples")
		shard := datasettest.Shard(outer, dtype, rapid.IntRange(0, 2).Draw(t, "gap"), samples)

		scanned := make([][]int64, len(samples))
		var progress dataset.Progress
		progress.Expect(shard.Samples().Tokens())
		scanner := dataset.Scanner{BlockTokens: rapid.Int64Range(1, 50).Draw(t, "block"), Progress: &progress}
		err := scanner.Scan(outer.Context(), shard.Parts()[0], func(b *dataset.Block) error {
			for i := range b.Len() {
				sample := b.First + int64(i)
				if b.Offset != int64(len(scanned[sample])) || b.Offset+int64(len(b.Sample(i)))+b.Rest != int64(len(samples[sample])) {
					t.Errorf("sample %d comes with offset %d and rest %d", sample, b.Offset, b.Rest)
				}
				for k := int(b.Starts[i]); k < int(b.Ends[i]); k++ {
					if scanned[sample] = append(scanned[sample], b.Exact(k)); b.IDs[k] != dataset.Surrogate32(b.Exact(k)) {
						t.Errorf("id %d comes as %d", b.Exact(k), b.IDs[k])
					}
				}
			}
			return nil
		})
		if diff := cmp.Diff(samples, scanned, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
		if shard.Samples().Tokens() > 0 && progress.Fraction() != 1 {
			t.Errorf("progress ends at %v", progress.Fraction())
		}
		twice := datasettest.IDs(outer, dataset.New([]*dataset.Shard{shard, shard}, datasettest.NoTokenizer))
		if diff := cmp.Diff(slices.Concat(samples, samples), twice, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestPartsCoverTheShard(t *testing.T) {
	var builder dataset.IndexBuilder
	for _, length := range slices.Concat([]int64{0, 1 << 30, 0, 5 << 20, 5 << 20, 1}, make([]int64, 600_000), []int64{7}) {
		builder.Add(length)
	}
	shard := dataset.Shard{Layout: &dataset.Layout{Index: builder.Finish()}}
	var next, tokens int64
	for _, part := range shard.Parts() {
		if part.First != next || part.End <= part.First {
			t.Fatalf("part %+v follows sample %d", part.Run, next)
		}
		next, tokens = part.End, tokens+part.Tokens
	}
	if next != shard.Samples().Len() || tokens != shard.Samples().Tokens() || len(shard.Parts()) < 4 {
		t.Errorf("%d parts have %d samples and %d tokens", len(shard.Parts()), next, tokens)
	}
}

func TestLossMaskBecomesLabels(t *testing.T) {
	shard := datasettest.Shard(t, tensor.Uint16, 0, [][]int64{{5, 6}, {7}})
	shard.Labels, shard.LossMask = datasettest.Column(t, tensor.Uint8, [][]int64{{0, 1}, {1}}), true
	if got := datasettest.Read(t, dataset.New([]*dataset.Shard{shard}, datasettest.NoTokenizer)); !slices.Equal(got[0].Labels, []int64{-100, 6}) {
		t.Errorf("got %v", got[0].Labels)
	}
}

func TestStripPadding(t *testing.T) {
	long := slices.Concat(make([]int64, 70_000), []int64{4, 0, 4}, make([]int64, 70_000))
	stored := [][]int64{{5, 6, 0, 0}, {0, 0, 5, 6}, {0, 0}, {5, 0, 6}, {}, long}
	mask := [][]int64{{1, 1, 1, 0}, {0, 1, 1, 1}, {0, 0}, {0, 1, 0}, {}, long}
	for name, test := range map[string]struct {
		eos  int64
		mask [][]int64
		want [][]int64
	}{
		"pad id":        {2, nil, [][]int64{{5, 6}, {5, 6}, {}, {5, 0, 6}, {}, {4, 0, 4}}},
		"pad id is EOS": {0, nil, [][]int64{{5, 6, 0}, {5, 6}, {}, {5, 0, 6}, {}, {4, 0, 4, 0}}},
		"mask":          {0, mask, [][]int64{{5, 6, 0}, {0, 5, 6}, {}, {0}, {}, {4, 0, 4}}},
	} {
		shard := datasettest.Shard(t, tensor.Int32, 1, stored)
		if test.mask != nil {
			shard = datasettest.Shard(t, tensor.Int32, 0, stored)
			shard.Attention = datasettest.Column(t, tensor.Int8, test.mask)
		}
		err := shard.StripPadding(t.Context(), 0, test.eos)
		if err == nil {
			shard.Layout, err = dataset.LoadLayout(shard.Sections())
		}
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(test.want, datasettest.IDs(t, dataset.New([]*dataset.Shard{shard}, datasettest.NoTokenizer))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func FuzzLoadLayout(f *testing.F) {
	sections := datasettest.Shard(f, tensor.Int32, 0, [][]int64{{1, 2}, {3}}).Sections()
	f.Add(sections[0], sections[2], sections[3])
	f.Fuzz(func(t *testing.T, meta, bounds, lengths []byte) {
		layout, err := dataset.LoadLayout([][]byte{meta, nil, bounds, lengths})
		if err != nil {
			return
		}
		layout.Index.Lengths()
		if again, err := dataset.LoadLayout(layout.Sections()); err != nil || again.Index.Len() != layout.Index.Len() {
			t.Errorf("it does not load a second time: %v", err)
		}
	})
}

func TestViewWithoutPaddingLeavesTheDatasetAlone(t *testing.T) {
	padded := [][]int64{{5, 0, 0}, {0, 6, 7}}
	d := dataset.New([]*dataset.Shard{datasettest.Shard(t, tensor.Int32, 1, padded)}, dataset.Tokenization{Pad: 0, EOS: 9})
	view, err := d.WithoutPadding(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := datasettest.IDs(t, view); !slices.EqualFunc(got, [][]int64{{5}, {6, 7}}, slices.Equal) || view.Shards[0].StartInRow(1) != 1 {
		t.Errorf("the view has %v", got)
	}
	if got := datasettest.IDs(t, d); !slices.EqualFunc(got, padded, slices.Equal) || view.Shards[0].Key == d.Shards[0].Key {
		t.Errorf("the dataset has %v, under the key %q", got, d.Shards[0].Key)
	}
}

func TestStrippingCarriesOnFromPartToPart(t *testing.T) {
	shard := datasettest.Shard(t, tensor.Uint8, 0, slices.Repeat([][]int64{{0, 5, 0}}, 300_000))
	if err := shard.StripPadding(t.Context(), 0, 9); err != nil || len(shard.Parts()) < 2 {
		t.Fatalf("%d parts (%v)", len(shard.Parts()), err)
	}
	for sample := range shard.Samples().All() {
		if start := shard.StartInRow(sample); start != 1 {
			t.Fatalf("sample %d starts at %d of its row", sample, start)
		}
	}
}
