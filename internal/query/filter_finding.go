package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/analysis"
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
				code = strings.ToLower(strings.TrimSpace(code))
				if !slices.Contains(analysis.Codes(), code) {
					return nil, fmt.Errorf("%s: there is no finding %.60q; give one of %s", parameter, code, strings.Join(analysis.Codes(), ", "))
				}
				conditions = append(conditions, condition{
					label: parameter + "=" + code, drops: parameter == "exclude",
					names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
						return FindingSamples(ctx, e, code)
					},
				})
			}
		}
		return conditions, nil
	},
}
