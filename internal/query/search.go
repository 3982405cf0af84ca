package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis/search"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/pool"
)

// A SearchRequest asks for one page of a query's matches.
type SearchRequest struct {
	search.Query
	Offset, Limit int64
	// Context is the tokens to show on each side.
	Context int64
	// Count asks for exact totals. Without it, the search stops one match past the page.
	Count bool
}

// A SearchPage answers a [SearchRequest].
type SearchPage struct {
	*search.Result
	Hits []search.Hit
}

// Size returns the bytes of memory that the page holds on to.
func (p SearchPage) Size() int64 {
	size := p.Result.Size()
	for _, hit := range p.Hits {
		size += int64(72 + len(hit.Before) + len(hit.Match) + len(hit.After))
	}
	return size
}

// Search returns a page of matches. The pages of a counted query share its scan.
func Search(ctx context.Context, e *catalog.Entry, r SearchRequest) (SearchPage, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return SearchPage{}, err
	}
	scan := jobs.Job[*search.Result]{
		Key: fmt.Sprintf("search %#v", r.Query),
		Work: func(ctx context.Context, progress *dataset.Progress) (*search.Result, error) {
			// Making a pattern's table takes a pass over the vocabulary.
			var s *search.Search
			if err := pool.Run(ctx, func() (err error) {
				s, err = search.New(d, r.Query)
				return err
			}); err != nil {
				return nil, err
			} else if !r.Count {
				return s.First(ctx, r.Offset+r.Limit+1, progress)
			}
			return s.Count(ctx, e.Catalog().Cache(), progress)
		},
	}
	return jobs.Job[SearchPage]{
		Key: fmt.Sprintf("search page %#v", r),
		Work: func(ctx context.Context, progress *dataset.Progress) (page SearchPage, err error) {
			if r.Count {
				page.Result, err = scan.Do(ctx, e.Scope)
			} else {
				page.Result, err = scan.Work(ctx, progress)
			}
			if err == nil {
				page.Hits, err = page.Result.Hits(ctx, r.Offset, r.Limit, r.Context)
			}
			return page, err
		},
	}.Do(ctx, e.Scope)
}
