package dataset

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Users have recorded seeds, so these values must never be updated.
func TestBatchesArePinned(t *testing.T) {
	for _, test := range []struct {
		n    int64
		seed uint64
		step int64
		want []int64
	}{
		{5, 0, 0, []int64{0, 4, 1, 2}},
		{7932, 42, 3, []int64{88, 6752, 6457, 2539}},
		{7932, 42, 1983, []int64{772, 1423, 6702, 1573}},
		{1_000_000_000, 1<<53 - 1, 123_456_789, []int64{11719776, 836879490, 130955182, 469871323}},
	} {
		if got, _ := Batch(test.n, test.seed, test.step, 4); !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %#v", test, got)
		}
	}
}

func TestEachEpochIsAPermutation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, size := rapid.Int64Range(1, 1500).Draw(t, "n"), rapid.Int64Range(1, 100).Draw(t, "size")
		seed, wantEpoch := rapid.Uint64().Draw(t, "seed"), rapid.Int64Range(0, 1000).Draw(t, "epoch")
		steps := (n + size - 1) / size
		var all []int64
		for step := wantEpoch * steps; step < (wantEpoch+1)*steps; step++ {
			items, epoch := Batch(n, seed, step, size)
			if all = append(all, items...); epoch != wantEpoch {
				t.Fatalf("step %d is in epoch %d", step, epoch)
			}
		}
		slices.Sort(all)
		if all[0] != 0 || all[n-1] != n-1 || len(slices.Compact(all)) != int(n) {
			t.Fatalf("got %v", all)
		}
	})
}

func TestShuffleFavoursNoOrder(t *testing.T) {
	const orders, draws = 24, 24_000
	counts := map[[4]int64]float64{}
	for seed := range uint64(draws) {
		items, _ := Batch(4, seed, 0, 4)
		counts[[4]int64(items)]++
	}
	var chiSquared float64
	for _, count := range counts {
		chiSquared += (count - draws/orders) * (count - draws/orders) / (draws / orders)
	}
	if len(counts) != orders || chiSquared > 50 { // p = 0.001 for 23 degrees of freedom
		t.Errorf("%d orders, chi-squared %.1f", len(counts), chiSquared)
	}
}
