package query

import (
	"context"
	"fmt"

	"laltweb/internal/analysis/search"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var matchFilter = filterKind{
	parameters: []Parameter{
		{"match", Repeated, "REGEX", "Keep only the samples whose text has a match of this regular expression."},
		{"not_match", Repeated, "REGEX", "Leave out the samples whose text has a match, such as of '[[:email:]]'."},
	},
	parse: func(values Values) (conditions []condition, err error) {
		for _, parameter := range []string{"match", "not_match"} {
			for _, expression := range values[parameter] {
				if err := search.CheckRegex(expression); err != nil {
					return nil, fmt.Errorf("%s: %w", parameter, err)
				}
				conditions = append(conditions, condition{
					label: parameter + "=" + expression, drops: parameter == "not_match",
					names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
						return matchingSamples(ctx, e, expression)
					},
				})
			}
		}
		return conditions, nil
	},
}

func matchingSamples(ctx context.Context, e *catalog.Entry, expression string) (*dataset.Selection, error) {
	return compute(ctx, e, "match "+expression, func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*dataset.Selection, error) {
		if d.Vocabulary == nil {
			return nil, Invalid("match and not_match need a tokenizer, and none was found; give --tokenizer")
		}
		s, err := search.New(d, search.Query{Regex: expression})
		if err != nil {
			return nil, Invalid(err.Error())
		}
		return s.Select(ctx, progress)
	})
}
