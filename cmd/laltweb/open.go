package main

import (
	"context"
	"fmt"

	"laltweb/internal/catalog"
	"laltweb/internal/discover"
	"laltweb/internal/query"
)

// openOne opens the one dataset of a path, for a command that filters it. The
// caller closes the entry's catalog.
func (a *app) openOne(ctx context.Context, path string, flags filterFlags) (*catalog.Entry, query.Filter, error) {
	filter, err := query.ParseFilter(flags.given())
	if err != nil {
		return nil, filter, err
	}
	a.quiet()
	options, err := a.catalogOptions([]string{path})
	if err != nil {
		return nil, filter, err
	}
	options.Sources, options.Only = options.Sources[:1], discover.Datasets // The config's settings apply, but not its datasets.
	c, err := a.openIndexed(ctx, options)
	if err != nil {
		return nil, filter, err
	}
	entries := c.Entries()
	if len(entries) != 1 {
		c.Close()
		return nil, filter, usageError{fmt.Errorf("%s holds %d datasets, and this command takes one; name its files, or join them all with NAME=PATH", path, len(entries))}
	}
	return entries[0], filter, nil
}
