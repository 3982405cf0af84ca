// Package catalog knows what is open. It finds datasets, names them, opens
// them in the background, replaces them when their files change, and runs the
// work that is asked of them. HTTP and the command line both start here.
package catalog

import (
	"context"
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

// datasetsAtOnce bounds the threads that wait on a slow filesystem.
const datasetsAtOnce = 16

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

	// opening has a slot for each dataset that is being indexed.
	opening chan struct{}

	entries atomic.Pointer[entrySet]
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

type entrySet struct {
	byName map[string]*Entry
	sorted []*Entry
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
	c.opening = make(chan struct{}, datasetsAtOnce)
	c.names.reserve(options.Sources)
	c.tensorNames.reserve(options.Sources)
	c.entries.Store(&entrySet{})
	c.tensors.Store(&map[string]*TensorFile{})
	defer context.AfterFunc(ctx, c.stop)()

	var err error
	if options.CacheDir != "" {
		c.cache, err = c.store.OpenCache(c.lifetime, options.CacheDir, options.CacheSize)
	}
	if err == nil {
		c.analyzer = analysis.New(c.cache, options.Memory)
		err = c.load(c.store.Snapshot(c.lifetime))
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
	// Work starts only under these locks, and not once it is stopped.
	for _, lock := range []*sync.Mutex{&c.refreshing, &c.jobs.mu} {
		lock.Lock()
		lock.Unlock() //nolint:staticcheck // Whoever held it has started all that they will.
	}
	c.background.Wait()
	c.store.Close()
}

// Lookup returns the current version of a dataset, or nil.
func (c *Catalog) Lookup(name string) *Entry { return c.entries.Load().byName[name] }

// Entries returns the current version of every dataset, by name. The slice must not be changed.
func (c *Catalog) Entries() []*Entry { return c.entries.Load().sorted }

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
