package lalt

import (
	"testing"

	"laltweb/internal/storage"
)

func TestPlans(t *testing.T) {
	const gib = 1 << 30
	for name, test := range map[string]struct {
		size, meanRecord int64
		workers          int
		caching          storage.Caching
		want             plan
	}{
		"small":                  {40 << 20, 2000, 2, storage.InLargePages, plan{1, 0}},
		"long records":           {4 * gib, 2000, 2, storage.InLargePages, plan{32, 16}},
		"more workers":           {4 * gib, 2000, 4, storage.InLargePages, plan{32, 8}},
		"few chains, packed":     {4 * gib, 8196, 16, storage.InLargePages, plan{32, 2}},
		"few chains each":        {4 * gib, 2000, 16, storage.InLargePages, plan{32, 0}},
		"enough for all of them": {100 * gib, 2000, 16, storage.InLargePages, plan{400, 16}},
		"short records":          {4 * gib, 100, 2, storage.InLargePages, plan{32, 0}},
		"small pages":            {4 * gib, 2000, 2, storage.InSmallPages, plan{32, 0}},
		"on disk":                {4 * gib, 2000, 2, storage.NotCached, plan{32, 0}},
		"chapters in memory":     {4 * gib, 100_000, 2, storage.InSmallPages, plan{1, 0}},
		"chapters on disk":       {4 * gib, 100_000, 2, storage.NotCached, plan{32, 0}},
		"books on disk":          {4 * gib, 1 << 20, 2, storage.NotCached, plan{1, 0}},
		"no records":             {4 * gib, 8 * gib, 2, storage.InLargePages, plan{1, 0}},
	} {
		got := planFor(test.size, test.size/test.meanRecord, test.workers, func() storage.Caching { return test.caching })
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
