package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"laltweb/internal/order"
	"laltweb/internal/storage"
)

// A Run is one version of a training run: its settings, on one version of each of its sources.
type Run struct {
	Version
	Plan *order.Plan
	// Builtin is nil but for the demo's run.
	Builtin *BuiltinRun

	catalog *Catalog
	planned *plannedRun
	// inputs has the files of each of the plan's inputs, unless err says why one is missing.
	inputs [][]sourceFile
	err    error
}

// A sourceFile is a shard of an entry, by its path, or with no path all of them.
type sourceFile struct {
	entry *Entry
	path  string
}

// newRuns ties each run to the current entries. It also returns the first run's fault, if any has one.
func (c *Catalog) newRuns(sources *runSources) (runs []*Run, fault error) {
	for _, planned := range c.plannedRuns {
		r := &Run{Version: Version{Name: planned.name}, Plan: planned.plan, Builtin: planned.Builtin, catalog: c, planned: planned}
		revision := xxh3.New()
		fmt.Fprint(revision, r.Plan.Identity)
		for _, input := range r.Plan.Inputs {
			files, err := c.bind(input, sources.inputs[input])
			for _, file := range files {
				fmt.Fprintln(revision, file.entry.Name, file.entry.Revision, len(files))
			}
			if r.inputs = append(r.inputs, files); err != nil {
				fault, r.err = cmp.Or(fault, fmt.Errorf("run %s: %w", r.Name, err)), cmp.Or(r.err, withoutFolder(err, input.Path))
			}
		}
		r.Revision = revisionOf(revision)
		runs = append(runs, r)
	}
	return runs, fault
}

// withoutFolder makes an error about a path fit for a client, who is told only base names.
func withoutFolder(err error, path string) error {
	if storage.IsReadError(err) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), path, filepath.Base(path)))
}

// bind returns the entries that serve an input. A path at which nothing is found may name a dataset.
func (c *Catalog) bind(input order.Input, found runInput) (files []sourceFile, err error) {
	if named := c.Lookup(input.Name); named != nil && errors.Is(found.err, fs.ErrNotExist) {
		return []sourceFile{{entry: named}}, nil
	}
	for _, file := range found.files {
		files = append(files, sourceFile{c.Lookup(file.group.Name), file.path})
	}
	return files, found.err
}

func (r *Run) start() {}

// keepsPlaceOver compares entries, not revisions, as an entry that hit a passing error is opened again under the same one.
func (r *Run) keepsPlaceOver(next *Run) bool {
	return slices.EqualFunc(r.inputs, next.inputs, slices.Equal)
}

// LookupRun returns the current version of a run, or nil.
func (c *Catalog) LookupRun(name string) *Run { return c.runs.lookup(name) }

// Runs returns the current version of every run, by name. The slice must not be changed.
func (c *Catalog) Runs() []*Run { return c.runs.all() }

// ReloadRun is [Catalog.Reload] for a run.
func (c *Catalog) ReloadRun(ctx context.Context, stale *Run) error {
	return c.reloadFor(ctx, slices.ContainsFunc(stale.Entries(), (*Entry).remote), func() bool { return c.LookupRun(stale.Name) == stale })
}

// Catalog returns the catalog that the run is in.
func (r *Run) Catalog() *Catalog { return r.catalog }

// Entries returns the datasets that the run reads, each once, in the order in which it names them.
func (r *Run) Entries() (entries []*Entry) {
	listed := map[*Entry]bool{}
	for _, file := range slices.Concat(r.inputs...) {
		if !listed[file.entry] {
			entries, listed[file.entry] = append(entries, file.entry), true
		}
	}
	return entries
}

// Resources waits until the run's sources are indexed, and returns them with a fresh view of the trainer's caches.
func (r *Run) Resources(ctx context.Context) (order.Resources, error) {
	resources := order.Resources{Files: make([][]order.File, len(r.inputs)), Snapshot: r.catalog.store.Snapshot(r.Scope.Context())}
	shardsByPath := map[sourceFile]order.File{}
	for _, e := range r.Entries() {
		d, err := e.Wait(ctx)
		if err != nil {
			return resources, fmt.Errorf("the source %s cannot be replayed: %w", e.Name, err)
		}
		for i, shard := range d.Shards {
			shardsByPath[sourceFile{e, shard.Files[0].Path()}] = order.File{Dataset: e.Name, Data: d, Shard: i}
		}
	}
	for i, files := range r.inputs {
		for _, file := range files {
			for _, path := range file.paths() {
				shard, ok := shardsByPath[sourceFile{file.entry, path}]
				if !ok {
					return resources, changed(file.entry.Name) // An entry that was still indexing has kept its place.
				}
				resources.Files[i] = append(resources.Files[i], shard)
			}
		}
	}
	return resources, r.err
}

func (f sourceFile) paths() (paths []string) {
	if f.path != "" {
		return []string{f.path}
	}
	for _, m := range f.entry.group.Members {
		paths = append(paths, m.Files[0].Path())
	}
	return paths
}

// LogFile returns the current version of the run's log, or nil if it has none.
// Named tells a log of losses from one that was given for its settings, and may have no losses.
func (r *Run) LogFile() (file *storage.File, named bool, err error) {
	file, err = r.planned.logFile(r.catalog.store.Snapshot(r.Scope.Context()))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the run's log %s is gone", filepath.Base(cmp.Or(r.planned.Log, r.Plan.Log)))
	}
	return file, r.planned.Log != "", err
}
