package catalog

import (
	"context"
	"fmt"
	"strings"

	"laltweb/internal/dataset"
)

// Partner returns the other side of a preference pair once it is indexed, or nil for a dataset that is no pair.
func (e *Entry) Partner(ctx context.Context) (*Entry, error) {
	d, err := e.Wait(ctx)
	if err != nil || d.Side == "" {
		return nil, err
	}
	partner := e.catalog.Lookup(e.partnerName(d.Side))
	if partner == nil {
		return nil, changed(e.Name)
	}
	theirs, err := partner.Wait(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", partner.Name, err)
	} else if theirs.Len() != d.Len() || !partner.claimed.Modified.Equal(e.claimed.Modified) {
		return nil, changed(e.Name)
	}
	return partner, nil
}

func (e *Entry) partnerName(side dataset.Side) string {
	return strings.TrimSuffix(e.Name, string(side)) + string(side.Other())
}
