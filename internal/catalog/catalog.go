// Package catalog knows what is open. It opens the datasets that package
// discover finds, in the background, and replaces them when their files change.
package catalog

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"laltweb/internal/chat"
	"laltweb/internal/discover"
	"laltweb/internal/jobs"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// Options say what to open and how.
type Options struct {
	Sources []Source
	// Settings apply to every dataset, and PerDataset overrides them by name.
	Settings   Settings
	PerDataset map[string]Settings
	// ChatTemplates are the user's own families.
	ChatTemplates []chat.Family
	// Runs are the training runs to replay, by name. What they read is opened too.
	Runs map[string]RunConfig

	// CacheDir may be empty, for no cache. A positive CacheSize trims it.
	CacheDir  string
	CacheSize int64
	// InstanceRole lets S3 credentials come from the cloud's metadata service.
	InstanceRole bool
	// RequesterPays accepts the charges for reading a requester-pays bucket.
	RequesterPays bool
	// WillScan says that all that is indexed is scanned next, so what is fetched from a bucket is worth keeping.
	WillScan bool

	// Watch keeps the catalog current, and lets a folder start out empty.
	Watch bool
	// Only, if set, passes over files of the other kind.
	Only discover.Kind
	// Share, if set, opens only some of each dataset's shards.
	Share discover.Share
	Log   zerolog.Logger
	// Quiet leaves the datasets' states out of the log, for a caller that prints them.
	Quiet bool
	// QuietFailures does so only for datasets that fail, for a caller that ends with their error.
	QuietFailures bool
}

// A Source is a place to look for datasets.
type Source = discover.Source

// datasetsAtOnce bounds the threads that wait on a slow filesystem.
const datasetsAtOnce = 16

// A Catalog is safe for concurrent use.
type Catalog struct {
	options Options
	store   *storage.Store
	cache   *storage.Cache
	library *vocab.Library
	jobs    *jobs.Runner

	plannedRuns []*plannedRun
	// families are the chat families that every dataset chooses from.
	families []chat.Family

	lifetime   context.Context //nolint:containedctx // Background work outlives the requests that start it.
	stop       context.CancelFunc
	background sync.WaitGroup

	// opening has a slot for each dataset that is being indexed.
	opening chan struct{}

	entries    registry[*Entry]
	tensors    registry[*TensorFile]
	runs       registry[*Run]
	passedOver atomic.Pointer[[]PassedOver]
	// firstIndexed has a channel for each dataset found at the start, which closes once it is indexed.
	firstIndexed []chan struct{}

	warnedOfCache atomic.Bool
	// reports has the last findings of each dataset that has been checked, by name.
	reports sync.Map

	refreshing  sync.Mutex // guards the fields below
	snapshot    *storage.Snapshot
	loadedAt    time.Time
	unread      map[string]bool
	names       *discover.Names
	tensorNames *discover.Names
}

// Open finds the datasets and starts to index them. It fails only if a source
// or a setting is wrong: a file that cannot be read becomes a failed dataset.
func Open(ctx context.Context, options Options) (*Catalog, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	began := time.Now()
	c := &Catalog{options: options, store: storage.NewStore(), library: vocab.NewLibrary(), jobs: jobs.NewRunner()}
	c.store.InstanceRole, c.store.RequesterPays, c.store.KeepFetched = options.InstanceRole, options.RequesterPays, options.WillScan
	c.lifetime, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.families = chat.Families(options.ChatTemplates)
	c.opening = make(chan struct{}, datasetsAtOnce)
	c.names, c.tensorNames = discover.NewNames(options.Sources), discover.NewNames(options.Sources)
	defer context.AfterFunc(ctx, c.stop)()

	var err error
	if c.plannedRuns, err = options.planRuns(c.store.Snapshot(c.lifetime)); err == nil && options.CacheDir != "" {
		c.cache, err = c.store.OpenCache(c.lifetime, options.CacheDir, options.CacheSize)
	}
	if err == nil {
		err = c.load(c.store.Snapshot(c.lifetime))
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	for _, e := range c.Entries() {
		c.firstIndexed = append(c.firstIndexed, e.done)
	}
	for name := range options.PerDataset {
		if !slices.ContainsFunc(c.Entries(), func(e *Entry) bool { return e.Name == name || e.group.BaseName == name }) {
			options.Log.Warn().Str("dataset", name).Msg("the config has settings for a dataset that is not open")
		}
	}
	if options.Watch {
		searched := time.Since(began)
		c.background.Go(func() { c.watch(searched) })
	}
	return c, nil
}

// Close stops all work, waits for it, and closes the files.
func (c *Catalog) Close() {
	c.stop()
	c.refreshing.Lock()
	c.refreshing.Unlock() //nolint:staticcheck // Indexing starts under the lock, and none will from now on.
	c.background.Wait()
	c.jobs.Wait()
	c.store.Close()
}

// Lookup returns the current version of a dataset, or nil.
func (c *Catalog) Lookup(name string) *Entry { return c.entries.lookup(name) }

// Entries returns the current version of every dataset, by name. The slice must not be changed.
func (c *Catalog) Entries() []*Entry { return c.entries.all() }

// Ready reports whether the first indexing is over.
func (c *Catalog) Ready() bool {
	return !slices.ContainsFunc(c.firstIndexed, func(done chan struct{}) bool { return !isClosed(done) })
}

// Progress returns the share of all bytes that is indexed.
func (c *Catalog) Progress() float64 {
	var left, total float64
	for _, stats := range c.List(c.Entries()).Datasets {
		left += (1 - stats.Progress) * float64(stats.Bytes)
		total += float64(stats.Bytes)
	}
	return 1 - left/max(total, 1)
}

// Cache returns the cache, which may be nil.
func (c *Catalog) Cache() *storage.Cache { return c.cache }
