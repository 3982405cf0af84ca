package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"laltweb/internal/jobs"
	"laltweb/internal/storage"
)

const (
	localPoll = 400 * time.Millisecond
	// remotePoll keeps a bucket of 10,000 objects to about 20 list requests a minute.
	remotePoll = 30 * time.Second
	// retryAfter is the pause before a dataset that hit a passing read error is opened again.
	retryAfter = 30 * time.Second
)

// watch polls until the catalog closes. How long the first search took tells what a poll will cost.
func (c *Catalog) watch(searched time.Duration) {
	const pollsPerSearch = 5
	lastRemote := time.Now()
	for pause := pauseAfter(searched / pollsPerSearch); ; {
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
			pause = pauseAfter(time.Since(began))
		}
	}
}

// pauseAfter keeps polling to 1% of a core for as long as a change still shows
// within two seconds, and to a third of one on any tree.
func pauseAfter(poll time.Duration) time.Duration {
	return max(localPoll, min(100*poll, 1500*time.Millisecond), 2*poll)
}

// refresh looks for changes, in buckets only if remote is set.
func (c *Catalog) refresh(remote bool) {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	retrying := c.snapshot.HadErrors() && time.Since(c.loadedAt) > retryAfter ||
		slices.ContainsFunc(c.Entries(), (*Entry).worthRetrying) || slices.ContainsFunc(c.TensorFiles(), (*TensorFile).worthRetrying)
	if retrying || c.snapshot.Stale(c.lifetime, remote) {
		c.reload(remote || slices.ContainsFunc(c.Entries(), func(e *Entry) bool { return e.remote() && e.worthRetrying() }))
	}
}

// Reload replaces an entry whose files were seen to change, without waiting
// for the next poll. Callers that saw the same change share one reload, which
// goes on if ctx ends first.
func (c *Catalog) Reload(ctx context.Context, stale *Entry) error {
	return c.reloadFor(ctx, stale.remote(), func() bool { return c.Lookup(stale.Name) == stale })
}

func (c *Catalog) reloadFor(ctx context.Context, remote bool, stillCurrent func() bool) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.refreshing.Lock()
		defer c.refreshing.Unlock()
		if stillCurrent() {
			c.reload(remote)
		}
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return jobs.Interrupted(ctx, string(Indexing), 0)
	}
}

// reload lists buckets again only if remote is set, so that local changes
// neither cost requests nor wait for an outage to end.
func (c *Catalog) reload(remote bool) {
	if c.lifetime.Err() != nil {
		return
	}
	if err := c.load(c.snapshot.Next(remote)); err != nil && c.lifetime.Err() == nil {
		c.options.Log.Warn().Err(err).Msg("cannot look for changes; the datasets stay as they were")
	}
}

func (e *Entry) remote() bool { return e.group.Members[0].Files[0].Remote() }

// WaitIndexed waits until every dataset is indexed or has failed. One whose files
// change meanwhile is opened again, a few times.
func (c *Catalog) WaitIndexed(ctx context.Context) (err error) {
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
		_ = c.Reload(ctx, stale) // The next turn sees if ctx has ended.
	}
	return err
}
