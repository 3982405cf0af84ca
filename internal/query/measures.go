package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/measure"
	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// findSeries returns a measure or a column, with none of its values computed.
func findSeries(ctx context.Context, e *catalog.Entry, name string) (*measure.Series, error) {
	series, err := compute(ctx, e, "series "+name, func(ctx context.Context, d *dataset.Dataset, _ *dataset.Progress) (*measure.Series, error) {
		return measure.Find(ctx, measure.Inputs{
			Data: d, Cache: e.Catalog().Cache(),
			TokenCounts: func(ctx context.Context) (measure.TokenCounts, error) { return completeCounts(ctx, e) },
		}, name)
	})
	return series, asInvalid(err)
}

// loadSeries is findSeries with every value computed, and held in memory if there is room.
func loadSeries(ctx context.Context, e *catalog.Entry, name string) (*measure.Series, error) {
	series, err := findSeries(ctx, e, name)
	if err != nil {
		return nil, err
	}
	return compute(ctx, e, "values "+series.Name, func(ctx context.Context, _ *dataset.Dataset, progress *dataset.Progress) (*measure.Series, error) {
		return series.Loaded(ctx, budget.Results.Limit()/2, progress)
	})
}

// loadNumbers is loadSeries for a parameter that takes no text.
func loadNumbers(ctx context.Context, e *catalog.Entry, parameter, name string) (*measure.Series, error) {
	series, err := findSeries(ctx, e, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", parameter, err)
	} else if series.Kind == measure.Text {
		return nil, invalidf("%s takes a measure (%s) or a column of numbers, and %.60q holds text", parameter, strings.Join(measure.Names(), ", "), name)
	}
	return loadSeries(ctx, e, name)
}

func completeCounts(ctx context.Context, e *catalog.Entry) (measure.TokenCounts, error) {
	found, err := Counts(ctx, e)
	if err != nil {
		return nil, err
	}
	return found, found.Err()
}

// asInvalid makes a name or a value that does not suit the dataset the request's fault.
func asInvalid(err error) error {
	if why, ok := errors.AsType[measure.Unavailable](err); ok {
		return Invalid(why)
	}
	return err
}

// lacks reports whether err says only that the dataset cannot have some measure.
func lacks(err error) bool {
	_, invalid := errors.AsType[Invalid](err)
	_, unanswerable := errors.AsType[analysis.Unanswerable](err)
	return invalid || unanswerable
}

// Measures returns the measures of each of some samples, as a JSON object. One that a sample or the dataset lacks is null.
func Measures(ctx context.Context, e *catalog.Entry, samples []int64) ([][]byte, error) {
	objects := make([][]byte, len(samples))
	separator := "{"
	for _, name := range measure.Names() {
		var numbers []float64
		series, err := findSeries(ctx, e, name)
		if err == nil {
			numbers, err = series.Of(context.WithoutCancel(ctx), samples) // The time of wait= is for jobs.
		}
		if err != nil && !lacks(err) {
			return nil, err
		}
		for i := range objects {
			objects[i] = fmt.Appendf(objects[i], "%s%q:", separator, name)
			if numbers == nil || math.IsNaN(numbers[i]) {
				objects[i] = append(objects[i], "null"...)
			} else {
				objects[i] = strconv.AppendFloat(objects[i], numbers[i], 'f', -1, 64)
			}
		}
		separator = ","
	}
	for i := range objects {
		objects[i] = append(objects[i], '}')
	}
	return objects, nil
}
