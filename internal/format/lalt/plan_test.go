package lalt

import (
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/storage"
)

func TestEveryPlanCanBeWalked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Int64Range(1, 1<<42).Draw(t, "size")
		cached := rapid.SampledFrom([]storage.Caching{storage.NotCached, storage.InSmallPages, storage.InLargePages}).Draw(t, "caching")
		p := planFor(size, rapid.Int64Range(0, size).Draw(t, "samples"), rapid.IntRange(1, 256).Draw(t, "workers"), func() storage.Caching { return cached })
		if p.stretches < 1 || p.chainsPerTask > min(p.stretches, maxChains) || p.chainsPerTask > 0 && cached != storage.InLargePages {
			t.Errorf("the plan is %+v", p)
		}
	})
}

func TestOnlyALargeFileIsDivided(t *testing.T) {
	unasked := func() storage.Caching { t.Error("the kernel was asked about a small file"); return storage.NotCached }
	if p := planFor(1000, 10, 8, unasked); p.stretches != 1 {
		t.Errorf("a small file has the plan %+v", p)
	}
	if p := planFor(1<<40, 1<<30, 8, func() storage.Caching { return storage.NotCached }); p.stretches < 8 {
		t.Errorf("a terabyte has the plan %+v", p)
	}
}
