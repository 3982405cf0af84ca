package order

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/npy"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A trainer trusts its cached indexes over its settings, so a replay must too.
// Each order is first rebuilt from the settings and then held against the
// cache, which is how a difference can be told.

// An array is a file of integers that a trainer has cached.
type array struct {
	file           *storage.File
	dtype          tensor.DType
	offset, length int64
}

// openArray reads the header of a .npy file in a folder.
func openArray(folder *storage.Folder, name string) (array, error) {
	file := folder.File(name)
	if file == nil {
		return array{}, fmt.Errorf("%s is missing", name)
	}
	head, err := file.Head(format.HeadSize)
	if err != nil {
		return array{}, err
	}
	header, err := npy.ParseHeader(file, head)
	if err != nil {
		return array{}, fmt.Errorf("%s: %w", name, err)
	} else if !header.DType.IsInteger() || header.BigEndian || header.Fortran {
		return array{}, fmt.Errorf("%s is not a plain array of integers", name)
	}
	size, _ := tensor.ByteSize(header.DType, header.Shape) // ParseHeader has checked it.
	return array{file, header.DType, header.DataOffset, size / int64(header.DType.Size())}, file.Holds(header.DataOffset, size)
}

// walk hands visit the first n values, a block at a time, until it fails.
func (a array) walk(ctx context.Context, n int64, visit func(first int64, values []int64) error) error {
	if n > a.length {
		return fmt.Errorf("%s has %d entries, but %d are needed", a.file.Name(), a.length, n)
	}
	width, block := int64(a.dtype.Size()), min(n, format.TableBlock(a.file))
	stored, values := make([]byte, block*width), make([]int64, block)
	for first := int64(0); first < n; first += block {
		count := min(block, n-first)
		if err := errors.Join(ctx.Err(), a.file.ReadFull(stored[:count*width], a.offset+first*width)); err != nil {
			return err
		}
		tensor.Convert(values, a.dtype, stored[:count*width])
		if err := visit(first, values[:count]); err != nil {
			return err
		}
	}
	return a.file.Check()
}

// errStale marks a cache that is whole, but was built for other data.
var errStale = errors.New("the data has changed since")

// load returns the first n values, which must all be below limit.
func load[T uint16 | uint32](ctx context.Context, a array, n, limit int64) ([]T, error) {
	loaded := make([]T, 0, min(n, a.length))
	err := a.walk(ctx, n, func(_ int64, values []int64) error {
		for _, value := range values {
			if value < 0 || value >= limit {
				return fmt.Errorf("%s holds %d, where all must be from 0 to %d", a.file.Name(), value, limit-1)
			}
			loaded = append(loaded, T(value))
		}
		return nil
	})
	return loaded, err
}

// A cacheReport gathers what became of the cached indexes, so that a blend of many gets few notes.
type cacheReport struct {
	agreeing, differing []string
	// foreign are the datasets whose only cached indexes were made with other settings.
	foreign []string
}

// add notes the outcome for one part of the order. It returns the errors that must end the replay.
func (r *cacheReport) add(b *builder, what string, differs bool, err error) error {
	switch {
	case b.ctx.Err() != nil:
		return b.ctx.Err()
	case storage.IsTransient(err) || errors.Is(err, errTooLarge):
		return err
	case errors.Is(err, errStale):
		return fmt.Errorf("the trainer's cached indexes for %s do not fit it, as %w; restore the data, or move the cache away", what, err)
	case err != nil:
		b.assume("the trainer's cached indexes for %s are damaged, so the order comes from the settings alone: %v", what, err)
	case differs:
		r.differing = append(r.differing, what)
	default:
		r.agreeing = append(r.agreeing, what)
	}
	return nil
}

func (r *cacheReport) finish(b *builder) {
	if len(r.agreeing) > 0 {
		b.assume("the trainer's cached indexes for %s are used, and match the settings", listSome(r.agreeing))
	}
	if len(r.differing) > 0 {
		b.assume("the trainer's cached indexes for %s disagree with the settings; they are used, as the trainer would", listSome(r.differing))
	}
	if len(r.foreign) > 0 {
		b.assume("the cached indexes for %s were made with other settings, so they are another run's and are not used", listSome(r.foreign))
	}
}

// listSome joins the first few of some names, each once.
func listSome(names []string) string {
	const shown = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
