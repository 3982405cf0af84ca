package query

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

var numbersFilter = filterKind{
	parameters: []Parameter{
		{"keep", SampleNumbers, "FILE", "Keep only the samples whose numbers this file lists."},
		{"drop", SampleNumbers, "FILE", "Leave out the samples whose numbers this file lists."},
	},
	parse: func(values Values) (conditions []condition, err error) {
		for _, parameter := range []string{"keep", "drop"} {
			if !values.has(parameter) {
				continue
			}
			samples, err := ParseIntegers(parameter, values[parameter])
			if err != nil {
				return nil, err
			}
			hash := fmt.Sprint(xxh3.Hash128(tensor.Bytes(samples)))
			conditions = append(conditions, condition{
				label: parameter, drops: parameter == "drop",
				dependsOn: func(context.Context, *catalog.Entry) (string, error) { return hash, nil },
				names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
					return listedSamples(ctx, e, parameter, samples)
				},
			})
		}
		return conditions, nil
	},
}

func listedSamples(ctx context.Context, e *catalog.Entry, parameter string, samples []int64) (*dataset.Selection, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return nil, err
	}
	listed := dataset.NewSelection(d.Len())
	for _, sample := range samples {
		if sample < 0 || sample >= d.Len() {
			return nil, invalidf("%s lists sample %d, but the dataset has %d, counted from 0; the list may be for another version", parameter, sample, d.Len())
		}
		listed.Add(sample)
	}
	return listed, nil
}
