package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"laltweb/internal/format"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A TensorFile is one revision of a file of tensors, or of a sharded model.
// Like an [Entry], it is replaced when its files change.
type TensorFile struct {
	Name     string
	Revision string
	*tensor.Store
	// File is the one that lists the tensors.
	File *storage.File

	// source is nil for a file that only --model names.
	source   *Source
	probedAt time.Time

	catalog  *Catalog
	lifetime context.Context //nolint:containedctx // It ends when the revision does.
	cancel   context.CancelCauseFunc
}

// probeTensors returns nil for a file in no tensor format.
func probeTensors(file *storage.File, head []byte, source *Source) *TensorFile {
	for _, probe := range tensorProbes {
		var store *tensor.Store
		if err := pool.Recover(func() error { store = probe(file, head); return nil }); err != nil {
			store = &tensor.Store{Damage: err}
		}
		if store == nil {
			continue
		}
		if store.Damage != nil {
			store.Damage = cmp.Or(storage.CheckNotPlaceholder(file.Name(), head), store.Damage)
		}
		f := &TensorFile{Store: store, File: file, source: source, probedAt: time.Now()}
		revision := xxh3.New()
		fmt.Fprintln(revision, f.Problem())
		for _, part := range f.Files() {
			fmt.Fprintln(revision, part.Identity())
		}
		f.Revision = revisionOf(revision)
		return f
	}
	return nil
}

// Files returns all that hold a part of it.
func (f *TensorFile) Files() []*storage.File { return append([]*storage.File{f.File}, f.Parts...) }

// Bytes returns the size of its files.
func (f *TensorFile) Bytes() int64 { return storage.TotalSize(f.Files()) }

// Check returns [storage.ErrChanged] if the list of tensors, or the data of
// those given, is no longer this revision's.
func (f *TensorFile) Check(tensors ...*tensor.Tensor) error {
	err := f.File.Check()
	for _, t := range tensors {
		if t.File != nil && t.File != f.File {
			err = cmp.Or(err, t.File.Check())
		}
	}
	return err
}

func (f *TensorFile) scope() (*Catalog, context.Context) { return f.catalog, f.lifetime }

func (f *TensorFile) worthRetrying() bool {
	return storage.IsTransient(f.Problem()) && time.Since(f.probedAt) > retryAfter
}

// LookupTensors returns the current version of a tensor file, or nil.
func (c *Catalog) LookupTensors(name string) *TensorFile { return (*c.tensors.Load())[name] }

// TensorFiles returns the current version of every tensor file, by name.
func (c *Catalog) TensorFiles() []*TensorFile {
	return slices.SortedFunc(maps.Values(*c.tensors.Load()), func(a, b *TensorFile) int { return compareNaturally(a.Name, b.Name) })
}

// ReloadTensors is [Catalog.Reload] for a tensor file.
func (c *Catalog) ReloadTensors(ctx context.Context, stale *TensorFile) error {
	return c.reloadFor(ctx, stale.File.Remote(), func() bool { return c.LookupTensors(stale.Name) == stale })
}

// replaceTensors makes found the catalog's tensor files, and keeps those that have not changed.
func (c *Catalog) replaceTensors(found []*TensorFile) {
	old, next := *c.tensors.Load(), c.nameTensors(found)
	for name, f := range next {
		if current := old[name]; current != nil && current.Revision == f.Revision && !current.worthRetrying() {
			next[name] = current
		} else {
			f.catalog = c
			f.lifetime, f.cancel = context.WithCancelCause(c.lifetime)
		}
	}
	c.tensors.Store(&next)
	for name, f := range old {
		if next[name] != f {
			f.cancel(changed(name))
			c.jobs.forget(f)
		}
	}
}

// nameTensors names files as datasets are named, but with their extensions.
// NAME=PATH names a file only if it matches no other.
func (c *Catalog) nameTensors(found []*TensorFile) map[string]*TensorFile {
	inSource := map[*Source]int{}
	for _, f := range found {
		inSource[f.source]++
	}
	var groups []*group
	files := map[string]*TensorFile{}
	for _, f := range found {
		g := &group{key: f.File.Path(), stem: f.File.Name()}
		if files[g.key] != nil {
			continue
		}
		if f.source != nil && inSource[f.source] == 1 {
			g.name = f.source.Name
		}
		g.members = []format.Member{{Header: &format.Header{Files: f.Files()}}}
		files[g.key], groups = f, append(groups, g)
	}
	c.tensorNames.assign(groups)
	byName := make(map[string]*TensorFile, len(groups))
	for _, g := range groups {
		byName[g.name], files[g.key].Name = files[g.key], g.name
	}
	return byName
}
