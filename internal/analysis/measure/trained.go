package measure

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
)

// trainedMeasure counts the tokens that carry loss. Without labels, those are all that are not masked as padding.
func trainedMeasure(_ context.Context, in Inputs) (method, error) {
	if in.Data.MaskName() == "" && !slices.ContainsFunc(in.Data.Shards, (*dataset.Shard).MarksPadding) {
		return method{}, nil
	}
	return method{extras: dataset.Extras{Labels: true, Attention: true}, newMeter: func() meter {
		var trained int
		return func(b *dataset.Block, i int) float64 {
			if b.Offset == 0 {
				trained = 0
			}
			from, to := b.Starts[i], b.Ends[i]
			switch trained += int(to - from); {
			case b.Labels != nil:
				trained -= occurrences(b.Labels[from:to], dataset.IgnoredLabel)
			case b.Attention != nil:
				trained -= occurrences(b.Attention[from:to], 0)
			}
			return float64(trained)
		}
	}}, nil
}

func occurrences(values []int32, wanted int32) (n int) {
	for _, value := range values {
		if value == wanted {
			n++
		}
	}
	return n
}
