package format

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// grew reports whether one of the shard's files has been appended to since it was listed.
func grew(shard *dataset.Shard) bool { return slices.ContainsFunc(shard.Files, (*storage.File).Grew) }

// noteGrowth says how much of a growing shard was read. Its writer may be in the
// middle of a record, or have yet to count it in a header, so neither is damage.
func noteGrowth(shard *dataset.Shard) {
	shard.Problem = shard.LastingProblem
	shard.Faults = slices.DeleteFunc(shard.Faults, func(f dataset.Fault) bool { return f.Code == "trailing_bytes" })
	shard.Assumed = append(shard.Assumed, fmt.Sprintf(
		"%s is being appended to: the %d whole samples in its first %d bytes were read", shard.Path, shard.Samples().Len(), shard.Bytes()))
}

// changePoll is how often a shard that is being indexed is checked.
const changePoll = 100 * time.Millisecond

// untilChanged returns a context that ends soon after the shard's files change,
// so that the other shards do not wait for an index that will be thrown away.
// stop returns the change, if it saw one.
func untilChanged(ctx context.Context, shard *dataset.Shard) (_ context.Context, stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	watching, ctx := errgroup.WithContext(ctx)
	watching.Go(func() error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(changePoll):
			}
			if err := shard.Check(); errors.Is(err, storage.ErrChanged) {
				return err
			}
		}
	})
	return ctx, func() error { cancel(); return watching.Wait() }
}
