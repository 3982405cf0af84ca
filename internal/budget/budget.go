// Package budget divides --memory among the things that grow with the data or
// with the number of clients. As package pool shares the processors, there is
// one budget for the whole process.
//
// Each use has an account of its own, so that work which holds memory of one
// kind never waits for itself when it needs another.
package budget

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// The process's accounts.
var (
	// Analyses is the working memory of scans, such as tables of hashes.
	Analyses = new(Account)
	// Pages holds decoded pages and blocks of compressed files.
	Pages = new(Account)
	// Replies holds the replies and exports under way.
	Replies = new(Account)
	// Results holds the answers that are remembered.
	Results = new(Account)
)

const defaultTotal = 4 << 30

func init() { Set(defaultTotal) }

// Set divides total bytes among the accounts. Call it before the work starts.
func Set(total int64) {
	eighth := total / 8
	Analyses.setLimit(3 * eighth)
	Pages.setLimit(2 * eighth)
	Replies.setLimit(2 * eighth)
	Results.setLimit(eighth)
}

// An Account is a number of bytes that concurrent work shares.
type Account struct{ current atomic.Pointer[balance] }

type balance struct {
	limit    int64
	free     *semaphore.Weighted
	reserved atomic.Int64
	waiters  atomic.Int32
}

// NewAccount returns an account apart from the process's, as a test needs.
func NewAccount(limit int64) *Account {
	a := new(Account)
	a.setLimit(limit)
	return a
}

func (a *Account) setLimit(limit int64) {
	limit = max(limit, 1)
	a.current.Store(&balance{limit: limit, free: semaphore.NewWeighted(limit)})
}

// Limit returns the account's size. A cache evicts down to it, and an analysis plans its passes by it.
func (a *Account) Limit() int64 { return a.current.Load().limit }

// Reserve waits its turn for some bytes, or for the whole account if it is
// smaller. The caller must not hold bytes of this account already.
func (a *Account) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	hold, err := a.Hold(ctx, bytes)
	if err != nil {
		return nil, err
	}
	return hold.Release, nil
}

// TryReserve is [Account.Reserve] without the wait.
func (a *Account) TryReserve(bytes int64) (release func(), ok bool) {
	b := a.current.Load()
	if bytes = min(bytes, b.limit); !b.free.TryAcquire(bytes) {
		return nil, false
	}
	return b.note(bytes).Release, true
}

// A Hold is some bytes of an account.
type Hold struct {
	of    *balance
	bytes int64
}

// Hold is [Account.Reserve] for work that may turn out to need less.
func (a *Account) Hold(ctx context.Context, bytes int64) (*Hold, error) {
	b := a.current.Load()
	if bytes = min(bytes, b.limit); !b.free.TryAcquire(bytes) {
		b.waiters.Add(1)
		defer b.waiters.Add(-1)
		if err := b.free.Acquire(ctx, bytes); err != nil {
			return nil, err
		}
	}
	return b.note(bytes), nil
}

// note counts bytes that have been acquired.
func (b *balance) note(bytes int64) *Hold {
	b.reserved.Add(bytes)
	return &Hold{b, bytes}
}

// Shrink gives back all but so many bytes.
func (h *Hold) Shrink(bytes int64) {
	if spare := h.bytes - bytes; spare > 0 {
		h.bytes = bytes
		h.of.reserved.Add(-spare)
		h.of.free.Release(spare)
	}
}

// Release gives back all the bytes.
func (h *Hold) Release() { h.Shrink(0) }

// Reserved returns the bytes that are held now.
func (a *Account) Reserved() int64 { return a.current.Load().reserved.Load() }

// Contended reports whether anyone is waiting in [Account.Reserve].
func (a *Account) Contended() bool { return a.current.Load().waiters.Load() > 0 }
