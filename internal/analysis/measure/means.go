package measure

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"laltweb/internal/dataset"
)

// bytesPerTokenMeasure is the bytes of the sample's tokens over their number.
func bytesPerTokenMeasure(_ context.Context, in Inputs) (method, error) {
	v := in.Data.Vocabulary
	return meanOverTokens(v.Identity(), int64(v.Size()), func(id int64) float64 { return float64(len(v.Bytes(id))) }), nil
}

// surprisalMeasure is the mean bits that a token takes under the dataset's own token counts.
func surprisalMeasure(ctx context.Context, in Inputs) (method, error) {
	counts, err := in.TokenCounts(ctx)
	if err != nil {
		return method{}, err
	}
	shards := xxh3.New()
	for _, shard := range in.Data.Shards {
		fmt.Fprintln(shards, shard.Key, shard.Samples().Len())
	}
	const usualIDs = 1 << 18
	total := float64(in.Data.Tokens())
	return meanOverTokens(fmt.Sprint(shards.Sum128()), cmp.Or(in.Data.VocabSize, usualIDs), func(id int64) float64 {
		return math.Log2(total / float64(counts.Of(id)))
	}), nil
}

// meanOverTokens averages a function of the id, which each meter tabulates for the ids of the vocabulary.
func meanOverTokens(key string, vocabSize int64, valueOf func(id int64) float64) method {
	tabulate := func() []float64 {
		table := make([]float64, min(vocabSize, tableIDs))
		for id := range table {
			table[id] = valueOf(int64(id))
		}
		return table
	}
	return method{key: key, newMeter: func() meter {
		var table []float64
		var sum float64
		var visited int64
		return func(b *dataset.Block, i int) float64 {
			if b.Offset == 0 {
				sum = 0
			}
			ids := b.Sample(i)
			// A few samples are done sooner than the table is.
			if visited += int64(len(ids)); table == nil && visited > vocabSize {
				table = tabulate()
			}
			total := sum
			for at, id := range ids {
				if uint(id) < uint(len(table)) {
					total += table[id]
				} else {
					total += valueOf(b.Exact(int(b.Starts[i]) + at))
				}
			}
			sum = total
			return perToken(sum, b, i)
		}
	}}
}
