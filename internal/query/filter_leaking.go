package query

import (
	"context"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var leakingFilter = filterKind{
	parameters: []Parameter{
		{"leaking", OtherDataset, "OTHER", "Keep only the samples that hold items of this dataset, or of this benchmark of --against."},
		{"not_leaking", OtherDataset, "OTHER", "Leave out the samples that hold its items."},
	},
	parse: func(values Values) (conditions []condition, err error) {
		for _, parameter := range []string{"leaking", "not_leaking"} {
			name := strings.TrimSpace(values.first(parameter))
			if name == "" {
				continue
			}
			conditions = append(conditions, condition{
				label: parameter + "=" + name, drops: parameter == "not_leaking",
				names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
					return leakingSamples(ctx, e, name)
				},
				dependsOn: func(ctx context.Context, e *catalog.Entry) (string, error) {
					set, err := FindTestSet(e, name)
					if err != nil {
						return "", err
					}
					return set.Tag(ctx)
				},
				caveats: func(ctx context.Context, e *catalog.Entry) ([]string, error) {
					report, err := leaksOf(ctx, e, name)
					if err != nil {
						return nil, err
					}
					return report.Caveats, nil
				},
			})
		}
		return conditions, nil
	},
}

// leaksOf is [checkAgainst] for the test set of a name.
func leaksOf(ctx context.Context, e *catalog.Entry, name string) (*LeakReport, error) {
	set, err := FindTestSet(e, name)
	if err != nil {
		return nil, err
	}
	return checkAgainst(ctx, e, set)
}

func leakingSamples(ctx context.Context, e *catalog.Entry, name string) (*dataset.Selection, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return nil, err
	}
	report, err := leaksOf(ctx, e, name)
	if err != nil {
		return nil, err
	}
	return report.Select(d.Len()), nil
}
