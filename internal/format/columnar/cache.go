package columnar

import (
	"math"
	"sync"

	"laltweb/internal/pool"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const cacheBudget = 32 << 20

// decoded is the process's one cache of pages. A scan comes back to a page for
// block after block, so each worker's pages have to stay however large they are.
var decoded = newCache(cacheBudget, 2*int(Roles)*pool.Workers(), 2*MaxPageSize)

type pageKey struct{ source, page int64 }

// A cache keeps the pages used last: up to budget bytes of them, or failing
// that up to minPages within ceiling bytes.
type cache struct {
	budget, ceiling int64
	minPages        int

	mu      sync.Mutex
	entries *simplelru.LRU[pageKey, *entry]
	bytes   int64
}

type entry struct {
	once   sync.Once
	values Values
	err    error
	size   int64
}

func newCache(budget int64, minPages int, ceiling int64) *cache {
	c := &cache{budget: budget, minPages: minPages, ceiling: ceiling}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ pageKey, e *entry) { c.bytes -= e.size }) // Only a size below 1 fails.
	return c
}

// get returns a page's values. Callers that miss together share one load, and a failure is not kept.
func (c *cache) get(key pageKey, load func() (Values, error)) (Values, error) {
	c.mu.Lock()
	e, ok := c.entries.Get(key)
	if !ok {
		e = &entry{}
		c.entries.Add(key, e)
	}
	c.mu.Unlock()
	e.once.Do(func() {
		e.err = pool.Recover(func() (err error) {
			e.values, err = load()
			return err
		})
		c.admit(key, e)
	})
	return e.values, e.err
}

// admit counts an entry that has just been loaded, and makes room for it.
func (c *cache) admit(key pageKey, e *entry) {
	const overhead = 256
	c.mu.Lock()
	defer c.mu.Unlock()
	if current, _ := c.entries.Peek(key); current != e {
		return
	}
	if e.err != nil {
		c.entries.Remove(key)
		return
	}
	e.size = int64(e.values.Size()) + overhead
	c.bytes += e.size
	for c.bytes > c.budget && c.entries.Len() > c.minPages || c.bytes > c.ceiling {
		c.entries.RemoveOldest()
	}
}
