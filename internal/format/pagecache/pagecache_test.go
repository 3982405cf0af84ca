package pagecache

import (
	"sync"
	"sync/atomic"
	"testing"

	"laltweb/internal/budget"
)

type sized int

func (s sized) Size() int { return int(s) }

func TestCache(t *testing.T) {
	c := newCache(10_000, 2, budget.NewAccount(100_000))
	var loads atomic.Int64
	get := func(page int64, size int) {
		_, _ = c.get(key{number: page}, func() (Page, error) {
			if loads.Add(1); size == 0 {
				panic("corrupt")
			}
			return sized(size), nil
		})
	}
	expect := func(what string, wantLoads int64, wantPages int) {
		if got := loads.Swap(0); got != wantLoads || c.entries.Len() != wantPages {
			t.Errorf("%s: %d loads and %d pages, want %d and %d", what, got, c.entries.Len(), wantLoads, wantPages)
		}
	}
	var callers sync.WaitGroup
	for i := range int64(50) {
		callers.Go(func() { get(i%5, 1000) })
	}
	callers.Wait()
	expect("callers share loads", 5, 5)
	get(5, 0)
	get(5, 0)
	expect("failures are not kept", 2, 5)
	get(6, 8000)
	expect("the working set holds", 1, 2)
	get(7, 40_000)
	get(8, 40_000)
	expect("a few large pages stay", 2, 2)
	get(9, 70_000)
	expect("the budget holds", 1, 1)
	get(10, 200_000)
	get(10, 200_000)
	expect("the page in use stays", 1, 1)
}

func TestATakenPageHasOneHolder(t *testing.T) {
	c := newCache(10_000, 2, budget.NewAccount(100_000))
	c.put(key{}, sized(1))
	c.put(key{}, sized(2))
	if first, second := c.take(key{}), c.take(key{}); first != sized(2) || second != nil || c.bytes != 0 {
		t.Errorf("took %v and %v, leaving %d bytes", first, second, c.bytes)
	}
}
