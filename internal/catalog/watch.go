package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"laltweb/internal/storage"
)

const (
	localPoll = 400 * time.Millisecond
	// remotePoll keeps a bucket of 10,000 objects to about 20 list requests a minute.
	remotePoll = 30 * time.Second
	// retryAfter is the pause before a dataset that hit a passing read error is opened again.
	retryAfter = 30 * time.Second
)

func (c *Catalog) watch() {
	lastRemote := time.Now()
	for pause := localPoll; ; {
		select {
		case <-c.lifetime.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		remote := began.Sub(lastRemote) >= remotePoll
		if remote {
			lastRemote = began
			c.store.CloseIdle()
		}
		c.refresh(remote)
		if !remote {
			pause = max(localPoll, 2*time.Since(began)) // A huge tree must not take a whole core.
		}
	}
}

func (c *Catalog) refresh(remote bool) {
	c.reloadIf(func() bool {
		return c.snapshot.Stale(c.lifetime, remote) || c.snapshot.Faltered() && time.Since(c.loadedAt) > retryAfter ||
			slices.ContainsFunc(c.Entries(), (*Entry).worthRetrying) ||
			slices.ContainsFunc(c.TensorFiles(), (*TensorFile).worthRetrying)
	})
}

// Reload replaces an entry whose files were seen to change, without waiting
// for the next poll. Callers that saw the same change share one reload.
func (c *Catalog) Reload(stale *Entry) {
	c.reloadIf(func() bool { return c.Lookup(stale.Name) == stale })
}

func (c *Catalog) reloadIf(needed func() bool) {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if c.lifetime.Err() != nil || !needed() {
		return
	}
	if err := c.load(false); err != nil && c.lifetime.Err() == nil {
		c.options.Log.Warn().Err(err).Msg("cannot look for changes; the datasets stay as they were")
	}
}

// Settle waits until every dataset is indexed or has failed. One whose files
// change meanwhile is opened again, a few times.
func (c *Catalog) Settle(ctx context.Context) (err error) {
	const attempts = 4
	for range attempts {
		var stale *Entry
		for _, e := range c.Entries() {
			if _, waitErr := e.Wait(ctx); errors.Is(waitErr, storage.ErrChanged) {
				stale, err = e, waitErr
			}
		}
		if stale == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		c.Reload(stale)
	}
	return err
}
