// Package query has each question that can be asked of a dataset or a tensor
// file, once, for HTTP and the command line alike. A question runs as a job on
// the catalog's current version, so equal requests share the work.
package query

import (
	"context"
	"fmt"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
)

// Invalid says what to change in a request that makes no sense, or none for its dataset.
type Invalid string

func (why Invalid) Error() string { return string(why) }

func invalidf(why string, args ...any) error { return Invalid(fmt.Sprintf(why, args...)) }

// A computation works something out from an indexed dataset.
type computation[T any] func(context.Context, *dataset.Dataset, *dataset.Progress) (T, error)

// compute waits for the dataset, and then does a job on it. The result is remembered while there is room.
func compute[T any](ctx context.Context, e *catalog.Entry, key string, work computation[T]) (T, error) {
	return run(ctx, e, jobs.Job[T]{Key: key}, work)
}

// analyze is compute for a result that is kept for as long as the dataset's version lasts.
func analyze[T any](ctx context.Context, e *catalog.Entry, key string, work computation[T]) (T, error) {
	return run(ctx, e, jobs.Job[T]{Key: key, Keep: true}, work)
}

func run[T any](ctx context.Context, e *catalog.Entry, job jobs.Job[T], work computation[T]) (result T, err error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return result, err
	}
	job.Work = func(ctx context.Context, progress *dataset.Progress) (T, error) { return work(ctx, d, progress) }
	return job.Do(ctx, e.Scope)
}

// NoSuchDataset says that a name is unknown, and which there are.
func NoSuchDataset(c *catalog.Catalog, name string) string {
	const mostListed = 10
	var names []string
	for _, entry := range c.Entries() {
		names = append(names, entry.Name)
	}
	if len(names) == 0 || len(names) > mostListed {
		return fmt.Sprintf("there is no dataset %q; /api/v1/datasets lists them", name)
	}
	return fmt.Sprintf("there is no dataset %q; there are: %s", name, strings.Join(names, ", "))
}
