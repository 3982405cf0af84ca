package duplicates

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSieveFindsEachRepeat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s sieve
	for _, n := range []int{0, 1, 50, 5000, 40_000} {
		values, seen := make([]uint32, n), map[uint32]bool{}
		var want []uint32
		for i := range values {
			if values[i] = random.Uint32(); i > 0 && random.IntN(10) == 0 {
				values[i] = values[random.IntN(i)]
			}
			if seen[values[i]] {
				want = append(want, values[i])
			}
			seen[values[i]] = true
		}
		pages := slices.Collect(slices.Chunk(values, pageValues))
		if got := s.repeats(pages, n); !slices.Equal(got, want) {
			t.Errorf("of %d values, %d repeat, but the sieve finds %d", n, len(want), len(got))
		}
		got := s.repeats(pages, 0)
		slices.Sort(got)
		for _, value := range want {
			if _, found := slices.BinarySearch(got, value); !found {
				t.Fatalf("a sieve that is too small for %d values misses %d", n, value)
			}
		}
	}
}
