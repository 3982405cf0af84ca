// Package catalog knows what is open. It finds datasets, names them, opens
// them in the background, replaces them when their files change, and runs the
// work that is asked of them. HTTP and the command line both start here.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"laltweb/internal/analysis"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// Options say what to open and how.
type Options struct {
	Sources []Source
	// Settings apply to every dataset, and PerDataset overrides them by name.
	Settings   Settings
	PerDataset map[string]Settings

	// CacheDir may be empty, for no cache. A positive CacheSize trims it.
	CacheDir  string
	CacheSize int64
	// Memory is the analyses' budget in bytes.
	Memory int64
	// InstanceRole lets S3 credentials come from the cloud's metadata service.
	InstanceRole bool

	// Watch keeps the catalog current, and lets a folder start out empty.
	Watch bool
	// Only, if set, passes over files of the other kind.
	Only Kind
	// Share, if set, opens only some of each dataset's shards.
	Share Share
	Log   zerolog.Logger
	// Quiet leaves the datasets' states out of the log, for a caller that prints them.
	Quiet bool
}

// A Kind is what a file is opened as.
type Kind string

// The kinds.
const (
	Datasets Kind = "token"
	Tensors  Kind = "tensor"
)

// A Catalog is safe for concurrent use.
type Catalog struct {
	options  Options
	store    *storage.Store
	cache    *storage.Cache
	library  *vocab.Library
	jobs     jobs
	analyzer *analysis.Analyzer

	lifetime   context.Context //nolint:containedctx // Background work outlives the requests that start it.
	stop       context.CancelFunc
	background sync.WaitGroup

	entries atomic.Pointer[map[string]*Entry]
	tensors atomic.Pointer[map[string]*TensorFile]
	// first are closed as the datasets found at the start are indexed.
	first []chan struct{}

	warnedOfCache atomic.Bool

	refreshing  sync.Mutex // guards the fields below
	snapshot    *storage.Snapshot
	loadedAt    time.Time
	unread      map[string]bool
	names       names
	tensorNames names
}

// Open finds the datasets and starts to index them. It fails only if a source
// or a setting is wrong: a file that cannot be read becomes a failed dataset.
func Open(ctx context.Context, options Options) (*Catalog, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	c := &Catalog{options: options, store: storage.NewStore(), library: vocab.NewLibrary()}
	c.store.InstanceRole = options.InstanceRole
	c.jobs.runs, c.jobs.budget = map[jobKey]*run{}, min(options.Memory/4, maxResultBytes)
	c.lifetime, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.entries.Store(&map[string]*Entry{})
	c.tensors.Store(&map[string]*TensorFile{})
	defer context.AfterFunc(ctx, c.stop)()

	var err error
	if options.CacheDir != "" {
		c.cache, err = c.store.OpenCache(c.lifetime, options.CacheDir, options.CacheSize)
	}
	if err == nil {
		c.analyzer = analysis.New(c.cache, options.Memory)
		err = c.load(true)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	for _, e := range c.Entries() {
		c.first = append(c.first, e.done)
	}
	for name := range options.PerDataset {
		if c.Lookup(name) == nil {
			options.Log.Warn().Str("dataset", name).Msg("the config has settings for a dataset that is not open")
		}
	}
	if options.Watch {
		c.background.Go(c.watch)
	}
	return c, nil
}

// Close stops all work, waits for it, and closes the files.
func (c *Catalog) Close() {
	c.stop()
	c.background.Wait()
	c.store.Close()
}

// Lookup returns the current version of a dataset, or nil.
func (c *Catalog) Lookup(name string) *Entry { return (*c.entries.Load())[name] }

// Entries returns the current version of every dataset, by name.
func (c *Catalog) Entries() []*Entry {
	return slices.SortedFunc(maps.Values(*c.entries.Load()), func(a, b *Entry) int { return compareNaturally(a.Name, b.Name) })
}

// Ready reports whether the first indexing is over.
func (c *Catalog) Ready() bool {
	return !slices.ContainsFunc(c.first, func(done chan struct{}) bool { return !isClosed(done) })
}

// Progress returns the share of all bytes that is indexed.
func (c *Catalog) Progress() float64 {
	var left, total float64
	for _, stats := range List(c.Entries()).Datasets {
		left += (1 - stats.Progress) * float64(stats.Bytes)
		total += float64(stats.Bytes)
	}
	return 1 - left/max(total, 1)
}

// Cache returns the cache, which may be nil.
func (c *Catalog) Cache() *storage.Cache { return c.cache }

// Memory returns the analyses' budget in bytes.
func (c *Catalog) Memory() int64 { return c.options.Memory }

// load looks at the sources afresh, and replaces the datasets that differ.
// At the start a faulty source or tokenizer is the user's to correct; later it
// is something that happened to the files, and the rest goes on.
func (c *Catalog) load(starting bool) error {
	snapshot := c.store.Snapshot(c.lifetime)
	found, err := discover(snapshot, &c.options)
	c.warnOfUnread(found.unread)
	models, modelErr := c.options.openModels(snapshot)
	if err = errors.Join(err, modelErr); starting && err != nil {
		return err
	}
	groups := groupShards(found.shards)
	c.names.assign(groups)

	old, next := *c.entries.Load(), make(map[string]*Entry, len(groups))
	others := c.options.Share.others(groups)
	for _, g := range groups {
		e, err := c.newEntry(snapshot, g, models)
		if starting && err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
		e.others = others
		if current := old[e.Name]; current != nil && current.Revision == e.Revision && !current.worthRetrying() {
			e = current
		}
		next[e.Name] = e
	}
	if err := snapshot.Err(); err != nil {
		return err // An outage must not pass for files that were removed.
	}
	for name, e := range next {
		if old[name] != e {
			e.start()
		}
	}
	c.snapshot, c.loadedAt = snapshot, time.Now()
	c.entries.Store(&next)
	c.replaceTensors(append(found.tensors, models.files()...))
	for name, e := range old {
		if next[name] != e {
			e.retire()
		}
		if next[name] == nil {
			c.options.Log.Info().Str("dataset", name).Msg("removed")
		}
	}
	return nil
}

// warnOfUnread logs what the last search did not already.
func (c *Catalog) warnOfUnread(reasons []error) {
	unread := map[string]bool{}
	for _, err := range reasons {
		if unread[err.Error()] = true; !c.unread[err.Error()] {
			c.options.Log.Warn().Err(err).Msg("passed over what cannot be read")
		}
	}
	c.unread = unread
}
