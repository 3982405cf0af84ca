package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis/measure"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var whereFilter = filterKind{
	parameters: []Parameter{{"where", Repeated, "TEST", "Keep samples by a column or a measure, such as source=web or 'trained<10'. Repeat it for more."}},
	parse: func(values Values) (conditions []condition, err error) {
		for _, text := range values["where"] {
			comparison, err := measure.ParseComparison(text)
			if err != nil {
				return nil, err
			}
			conditions = append(conditions, condition{
				label: "where=" + text, bound: true,
				names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
					return samplesWhere(ctx, e, comparison)
				},
			})
		}
		return conditions, nil
	},
}

func samplesWhere(ctx context.Context, e *catalog.Entry, comparison measure.Comparison) (*dataset.Selection, error) {
	series, err := findSeries(ctx, e, comparison.Name)
	if err == nil {
		err = asInvalid(series.Check(comparison)) // A typing error must not cost a scan.
	}
	if err == nil {
		series, err = loadSeries(ctx, e, comparison.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	return series.Where(ctx, comparison)
}
