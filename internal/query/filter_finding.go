package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var findingFilter = filterKind{
	parameters: []Parameter{
		{"finding", Single, "CODE", "Keep only the samples that this finding of laltweb check names."},
		{"exclude", List, "CODE", "Leave out the samples that these findings name."},
	},
	parse: func(values Values) (conditions []condition, err error) {
		for _, parameter := range []string{"finding", "exclude"} {
			for _, code := range values[parameter] {
				if code, err = checks.ParseCode(code); err != nil {
					return nil, fmt.Errorf("%s: %w", parameter, err)
				}
				conditions = append(conditions, condition{
					label: parameter + "=" + code, drops: parameter == "exclude",
					names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
						return FindingSamples(ctx, e, code)
					},
					dependsOn: func(_ context.Context, e *catalog.Entry) (string, error) { return FindingsTag(e), nil },
					caveats: func(ctx context.Context, e *catalog.Entry) ([]string, error) {
						f, err := findingOf(ctx, e, code)
						if err != nil {
							return nil, err
						}
						return f.assumed, nil
					},
				})
			}
		}
		return conditions, nil
	},
}
