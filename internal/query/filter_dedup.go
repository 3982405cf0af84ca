package query

import (
	"context"

	"laltweb/internal/analysis"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var dedupFilter = filterKind{
	parameters: []Parameter{{"dedup", Switch, "", "Keep only the first copy of each document."}},
	parse: func(values Values) ([]condition, error) {
		if !values.has("dedup") {
			return nil, nil
		}
		return []condition{{label: "dedup", drops: true, names: repeatedDocuments}}, nil
	},
}

func repeatedDocuments(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return nil, err
	} else if !analysis.HoldsDocuments(d) {
		return nil, Invalid("dedup is for documents, and dropping repeated sentences or windows would cut holes in them; leave it out")
	}
	duplicates, err := Duplicates(ctx, e)
	if err != nil {
		return nil, err
	}
	return duplicates.Repeats, nil
}
