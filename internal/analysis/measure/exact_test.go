package measure

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestKeysOrderIntegersThatRoundAlike(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		base := rapid.SampledFrom([]uint64{1 << 53, 1<<63 - 1500, math.MaxUint64 - 3000}).Draw(r, "base")
		values := rapid.SliceOfN(rapid.Uint64Range(base, base+3000), 1, 20).Draw(r, "values")
		keyOf := func(value uint64) key {
			return sortKey(float64(value), roundingError(int64(value), float64(value)), false)
		}
		rank := rapid.IntRange(1, len(values)).Draw(r, "rank") - 1
		got, ties, err := keyAtRank(func(visit func(ranked)) error {
			for _, value := range values {
				visit(ranked{key: keyOf(value)})
			}
			return nil
		}, int64(rank))
		slices.Sort(values)
		if rank > 0 && (got != keyOf(values[rank]) || int(ties) != rank-slices.Index(values, values[rank])) || err != nil {
			r.Fatalf("got %v after %d ties: %v", got, ties, err)
		}
	})
}

func TestPrintedEdgesHoldIntegersThatWereRounded(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		value := rapid.Int64Range(math.MinInt64+1<<12, math.MaxInt64-1<<12).Draw(r, "value")
		printed := func(edge float64) int64 {
			n, err := strconv.ParseInt(strconv.FormatFloat(edge, 'f', -1, 64), 10, 64)
			if err != nil {
				r.Fatal(err)
			}
			return n
		}
		if first, last := wholeBounds(float64(value), float64(value)); printed(first) > value || printed(last) <= value {
			r.Fatalf("the edges are %d and %d", printed(first), printed(last))
		}
	})
}
