package columnar

import (
	"cmp"
	"sync/atomic"

	"laltweb/internal/pool"

	"golang.org/x/sync/errgroup"
)

// Each calls task for every i below n, on up to so many goroutines, the
// caller's among them, until one fails. Unlike [pool.Parallel] it takes no
// turns with other jobs, so it suits look-ups and waiting on a network.
func Each(n, workers int, task func(i int) error) error {
	var next atomic.Int64
	work := func() error {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := pool.Recover(func() error { return task(i) }); err != nil {
				next.Store(int64(n))
				return err
			}
		}
		return nil
	}
	var others errgroup.Group
	for range min(n, workers) - 1 {
		others.Go(work)
	}
	return cmp.Or(work(), others.Wait())
}
