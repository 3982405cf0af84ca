package query

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/compare"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var inFilter = filterKind{
	parameters: []Parameter{
		{"in", OtherDataset, "OTHER", "Keep samples that have an equal in this dataset, given by its path or name."},
		{"not_in", OtherDataset, "OTHER", "Leave out samples that have an equal in this dataset."},
	},
	parse: func(values Values) (conditions []condition, err error) {
		for _, parameter := range []string{"in", "not_in"} {
			name := strings.TrimSpace(values.first(parameter))
			if name == "" {
				continue
			}
			conditions = append(conditions, condition{
				label: parameter + "=" + name, drops: parameter == "not_in",
				dependsOn: func(ctx context.Context, e *catalog.Entry) (string, error) {
					other, err := intactDataset(ctx, e, name)
					if err != nil {
						return "", fmt.Errorf("%s: %w", parameter, err)
					}
					return other.Tag(), nil
				},
				names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
					other, err := intactDataset(ctx, e, name)
					if err != nil {
						return nil, err
					}
					return SharedSamples(ctx, e, other)
				},
				caveats: func(ctx context.Context, e *catalog.Entry) ([]string, error) { return unlikeCuts(ctx, e, name) },
			})
		}
		return conditions, nil
	},
}

// unlikeCuts returns a caveat if equal samples are not all the text that two datasets share.
func unlikeCuts(ctx context.Context, e *catalog.Entry, name string) ([]string, error) {
	other, err := intactDataset(ctx, e, name)
	if err != nil {
		return nil, err
	}
	var sides [2]compare.Side
	for i, entry := range []*catalog.Entry{e, other} {
		d, err := entry.Wait(ctx)
		if err != nil {
			return nil, err
		}
		if sides[i] = (compare.Side{Name: entry.Name, Data: d}); analysis.MostlyOneLength(d) { // Only then is a scan worth its time.
			observed, err := observe(ctx, entry)
			if err != nil {
				return nil, err
			}
			sides[i].Stream = observed.IsStream()
		}
	}
	if why := compare.UnlikeCuts(sides[0], sides[1]); why != "" {
		return []string{strings.TrimSuffix(why, ".")}, nil
	}
	return nil, nil
}

// intactDataset waits for the dataset that a filter on e names. The name of a
// pair stands for its side that e is, and a damaged dataset is refused.
func intactDataset(ctx context.Context, e *catalog.Entry, name string) (*catalog.Entry, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return nil, err
	}
	c := e.Catalog()
	other := cmp.Or(c.Lookup(name), c.Lookup(name+"."+string(cmp.Or(d.Side, dataset.Chosen))))
	if other == nil {
		return nil, Invalid(NoSuchDataset(c, name))
	}
	if _, err := other.Wait(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", other.Name, err)
	}
	if problem := other.Stats().Problem; problem != nil {
		return nil, analysis.Unanswerable(fmt.Sprintf("%s is damaged, so what it lacks cannot be told: %s", other.Name, *problem))
	}
	return other, nil
}
