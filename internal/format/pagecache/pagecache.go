// Package pagecache is the process's one LRU cache of decoded pages and blocks,
// which all formats share. It holds no more than [budget.Pages] allows.
package pagecache

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"laltweb/internal/budget"
	"laltweb/internal/pool"
)

// WorkingSet is how many bytes of small pages are kept. More would only be
// flushed by the next scan, and fresh memory is slower to fill.
const WorkingSet = 32 << 20

// pagesPerWorker covers a page and a dictionary for each of the columns that a scan reads.
const pagesPerWorker = 8

// A scan comes back to a page for block after block, so each worker's pages
// stay however large they are, as far as the budget goes.
var shared = newCache(WorkingSet, pagesPerWorker*pool.Workers(), budget.Pages)

// An Owner tells one column's or file's pages from all others.
type Owner int64

var lastOwner atomic.Int64

// NewOwner returns an owner that has no pages yet.
func NewOwner() Owner { return Owner(lastOwner.Add(1)) }

// A Page is anything decoded.
type Page interface {
	// Size returns the bytes of memory held.
	Size() int
}

// Get returns one of an owner's pages, loading it if need be. Callers that miss
// together share one load, and a failure is not kept.
func Get[T Page](owner Owner, number int64, load func() (T, error)) (T, error) {
	page, err := shared.get(key{owner, number}, func() (Page, error) { return load() })
	loaded, _ := page.(T)
	return loaded, err
}

// Take removes a page that [Put] has left. The caller then has it to itself, and may reuse its memory.
func Take[T Page](owner Owner, number int64) (page T, ok bool) {
	page, ok = shared.take(key{owner, number}).(T)
	return page, ok
}

// Put leaves a page for [Take]. Its owner must be one that [Get] never names.
func Put(owner Owner, number int64, page Page) { shared.put(key{owner, number}, page) }

// Has reports whether a page is in the cache, or is being loaded.
func Has(owner Owner, number int64) bool {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	return shared.entries.Contains(key{owner, number})
}

// HasRoom reports whether so many more bytes would leave half of the budget free.
func HasRoom(bytes int64) bool {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	return shared.bytes+bytes <= shared.account.Limit()/2
}

type key struct {
	owner  Owner
	number int64
}

// A cache keeps the pages used last: up to workingSet bytes of them, or failing
// that up to minPages. It never keeps more than the account's limit, but for
// the last page, whose reader holds that memory anyway.
type cache struct {
	workingSet int64
	minPages   int
	account    *budget.Account

	mu      sync.Mutex
	entries *simplelru.LRU[key, *entry]
	bytes   int64
}

type entry struct {
	once sync.Once
	page Page
	err  error
	size int64
}

func newCache(workingSet int64, minPages int, account *budget.Account) *cache {
	c := &cache{workingSet: workingSet, minPages: minPages, account: account}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ key, e *entry) { c.bytes -= e.size }) // Only a size below 1 fails.
	return c
}

func (c *cache) get(k key, load func() (Page, error)) (Page, error) {
	c.mu.Lock()
	e, ok := c.entries.Get(k)
	if !ok {
		e = &entry{}
		c.entries.Add(k, e)
	}
	c.mu.Unlock()
	e.once.Do(func() {
		e.err = pool.Recover(func() (err error) {
			e.page, err = load()
			return err
		})
		c.admit(k, e)
	})
	return e.page, e.err
}

func (c *cache) take(k key) Page {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Peek(k)
	if !ok {
		return nil
	}
	c.entries.Remove(k)
	return e.page
}

func (c *cache) put(k key, page Page) {
	e := &entry{page: page}
	c.mu.Lock()
	c.entries.Remove(k)
	c.entries.Add(k, e)
	c.mu.Unlock()
	c.admit(k, e)
}

// admit counts an entry that has just been loaded, and makes room for it.
func (c *cache) admit(k key, e *entry) {
	const overhead = 256
	c.mu.Lock()
	defer c.mu.Unlock()
	if current, _ := c.entries.Get(k); current != e {
		return
	}
	if e.err != nil {
		c.entries.Remove(k)
		return
	}
	e.size = int64(e.page.Size()) + overhead
	c.bytes += e.size
	for c.bytes > c.workingSet && c.entries.Len() > c.minPages || c.bytes > c.account.Limit() && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}
