package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"laltweb/internal/discover"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A TensorFile is one version of a file of tensors, or of a sharded model.
type TensorFile struct {
	Version
	*discover.TensorFile
	probedAt time.Time
}

func (c *Catalog) newTensorFiles(found []*discover.TensorFile) (files []*TensorFile) {
	for name, file := range c.tensorNames.AssignTensors(found) {
		files = append(files, &TensorFile{Version{Name: name, Revision: tensorRevision(file)}, file, time.Now()})
	}
	return files
}

func tensorRevision(f *discover.TensorFile) string {
	hash := xxh3.New()
	fmt.Fprintln(hash, f.Problem())
	for _, part := range f.Files() {
		fmt.Fprintln(hash, part.Identity())
	}
	return revisionOf(hash)
}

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

// start has nothing to do, as probing has listed the tensors.
func (f *TensorFile) start() {}

func (f *TensorFile) keepsPlaceOver(next *TensorFile) bool {
	return f.Revision == next.Revision && !f.worthRetrying()
}

func (f *TensorFile) worthRetrying() bool {
	return storage.IsTransient(f.Problem()) && time.Since(f.probedAt) > retryAfter
}

// LookupTensors returns the current version of a tensor file, or nil.
func (c *Catalog) LookupTensors(name string) *TensorFile { return c.tensors.lookup(name) }

// TensorFiles returns the current version of every tensor file, by name.
func (c *Catalog) TensorFiles() []*TensorFile { return slices.Clone(c.tensors.all()) }

// ReloadTensors is [Catalog.Reload] for a tensor file.
func (c *Catalog) ReloadTensors(ctx context.Context, stale *TensorFile) error {
	return c.reloadFor(ctx, stale.File.Remote(), func() bool { return c.LookupTensors(stale.Name) == stale })
}
