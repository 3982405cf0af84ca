package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"laltweb/internal/analysis/embedding"
	"laltweb/internal/analysis/preview"
	"laltweb/internal/dataset"
	"laltweb/internal/discover"
	"laltweb/internal/format"
	"laltweb/internal/jobs"
	"laltweb/internal/pool"
)

// An Entry is one version of a dataset.
type Entry struct {
	Version
	// Tokenization may be read once [Entry.Wait] has returned, as a tokenizer may be chosen by the data.
	Tokenization dataset.Tokenization
	Embedding    embedding.Embedding
	// Accepted are the codes of the findings that fail nothing.
	Accepted []string
	// Benchmarks are those of --against.
	Benchmarks []*Benchmark

	catalog  *Catalog
	group    *discover.Group
	others   map[*format.Header]bool // the shards left to other shares
	settings format.Settings
	choice   *tokenizerChoice
	chat     preview.Settings
	// claimed is the stats that are known without an index.
	claimed  Stats
	progress dataset.Progress

	// outdated is when a change was first seen while it was still being indexed.
	outdated atomic.Pointer[time.Time]
	// outgrown is when its files were first seen to have been appended to.
	outgrown atomic.Pointer[time.Time]

	done       chan struct{} // closed once the fields below are set
	data       *dataset.Dataset
	err        error
	stats      *Stats
	tag        string
	finishedAt time.Time
	took       time.Duration
}

func (e *Entry) start() {
	e.catalog.background.Go(func() {
		began := time.Now()
		var assumed []string
		if e.err == nil {
			e.err = pool.Recover(func() (err error) {
				e.data, assumed, err = e.open()
				return err
			})
		}
		e.err = cmp.Or(context.Cause(e.Scope.Context()), e.tooOld(), e.err)
		e.stats, e.finishedAt, e.took = e.measuredStats(assumed), time.Now(), time.Since(began)
		if e.stats.State != Indexing {
			encoded, _ := json.Marshal(e.stats)
			e.tag = strconv.FormatUint(xxh3.Hash(encoded), 36)
		}
		if e.err == nil && e.stats.State == Failed {
			e.err = errors.New(*e.stats.Problem)
		}
		if e.Scope.Context().Err() == nil && e.stats.State != Indexing {
			e.log()
		}
		close(e.done)
	})
}

func (e *Entry) open() (*dataset.Dataset, []string, error) {
	select {
	case e.catalog.opening <- struct{}{}:
		defer func() { <-e.catalog.opening }()
	case <-e.Scope.Context().Done():
		return nil, nil, e.Scope.Context().Err()
	}
	chosen, err := e.chooseTokenizer(e.Scope.Context())
	if err != nil {
		return nil, nil, err
	}
	opener := format.Opener{Settings: e.settings, Cache: e.catalog.cache, Progress: &e.progress}
	plan, err := opener.Plan(e.Scope.Context(), e.group.Members)
	if err != nil {
		return nil, nil, err
	}
	members := slices.DeleteFunc(slices.Clone(e.group.Members), func(m format.Member) bool { return e.others[m.Header] })
	shards, err := opener.Open(e.Scope.Context(), members, plan)
	if err != nil {
		return nil, nil, err
	}
	data := dataset.New(shards, e.Tokenization)
	data.MissingShards = e.group.Missing
	assumed, err := e.findChat(data)
	if err != nil {
		return nil, nil, err
	}
	return data, slices.Concat(chosen, plan.Assumed, assumed), nil
}

func (e *Entry) log() {
	log := &e.catalog.options.Log
	event := log.Info()
	if e.stats.Problem != nil {
		event = log.Warn().Str("problem", *e.stats.Problem)
	}
	if e.stats.Samples != nil {
		event.Int64("samples", *e.stats.Samples).Int64("tokens", *e.stats.Tokens)
	}
	if options := &e.catalog.options; !options.Quiet && (e.err == nil || !options.QuietFailures) {
		event.Str("dataset", e.Name).Stringer("took", e.took.Round(time.Millisecond)).Msg(string(e.stats.State))
	}
	if err := e.catalog.cache.Err(); err != nil && e.catalog.warnedOfCache.CompareAndSwap(false, true) {
		log.Warn().Err(err).Msg("the next start will index again; choose another folder with --cache-dir")
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// Wait returns the dataset once it is indexed, or why it failed. If ctx
// reaches its deadline first, the error is a [*jobs.Pending].
func (e *Entry) Wait(ctx context.Context) (*dataset.Dataset, error) {
	if !isClosed(e.done) {
		select {
		case <-e.done:
		case <-ctx.Done():
			return nil, jobs.Interrupted(ctx, string(Indexing), e.progress.Fraction())
		}
	}
	if e.err != nil {
		return nil, e.err
	}
	return e.data, nil
}

// Tag is equal for entries that give the same answers, and empty while
// indexing. Unlike the revision, it also tells whether a shard was out of reach.
func (e *Entry) Tag() string {
	if !isClosed(e.done) {
		return ""
	}
	return e.tag
}

// Catalog returns the catalog that the entry is in.
func (e *Entry) Catalog() *Catalog { return e.catalog }

// Source returns the source in which the dataset was found.
func (e *Entry) Source() *Source { return e.group.Source }
