package query

import (
	"context"
	"errors"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var dedupFilter = filterKind{
	parameters: []Parameter{
		{"dedup", Switch, "", "Keep only the first copy of each document."},
		{"similarity", Single, "SHARE", "With --dedup, also leave out near-duplicates from this similarity up, such as 0.8."},
	},
	parse: func(values Values) ([]condition, error) {
		similarity, err := ParseSimilarity(values.first("similarity"))
		switch {
		case err != nil:
			return nil, err
		case !values.has("dedup") && similarity != 0:
			return nil, errors.New("similarity says how alike the documents are that dedup drops; give dedup too")
		case !values.has("dedup"):
			return nil, nil
		}
		label := "dedup"
		if similarity != 0 {
			label += fmt.Sprint(" similarity=", similarity)
		}
		return []condition{{label: label, drops: true, names: similarity.repeatedDocuments, caveats: repeatsInPackedRows}}, nil
	},
}

func repeatsInPackedRows(ctx context.Context, e *catalog.Entry) ([]string, error) {
	if d, err := e.Wait(ctx); err != nil || !d.Packed() {
		return nil, err
	}
	return []string{"a packed row goes only if all its examples repeat; open the data with --unpack to drop each repeat"}, nil
}

// repeatedDocuments returns the samples that hold nothing but copies of earlier documents.
func (s Similarity) repeatedDocuments(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return nil, err
	} else if !analysis.HoldsDocuments(d) {
		return nil, Invalid("dedup is for documents, and dropping repeated sentences or windows would cut holes in them; leave it out")
	}
	if s == 0 {
		found, err := exactDuplicates(ctx, e)
		if err != nil {
			return nil, err
		}
		return found.Repeats, nil
	}
	found, err := nearDuplicates(ctx, e, s)
	if err != nil {
		return nil, err
	}
	partner, err := e.Partner(ctx)
	if partner == nil {
		return duplicates.WhollyRepeated(d, found.examples, found.Repeats()), err
	}
	otherSide, err := nearDuplicates(ctx, partner, s)
	if err != nil {
		return nil, err
	}
	return found.RepeatedPairs(otherSide.Groups), nil
}
