package checks

import (
	"context"

	"laltweb/internal/analysis/duplicates"
)

var duplicateSample = Check{
	Code: "duplicate_sample", Severity: Warning, Advice: "Export with --dedup.",
	judge: func(ctx context.Context, e *Evidence) (*Finding, error) {
		if err := e.needDocuments(); err != nil {
			return nil, err
		}
		found, err := e.Duplicates(ctx)
		if err != nil {
			return nil, err
		}
		repeats := e.judged(found.RepeatedExamples)
		f, err := e.about(ctx, repeats, func(ctx context.Context, repeated []int64) (places []Example, err error) {
			originals, err := found.Originals(ctx, e.Resources, repeated)
			for i, original := range originals {
				row, _ := e.Data.RowOfExample(e.examples, original)
				places = append(places, Example{Sample: repeated[i], Position: NoPosition, Original: &row})
			}
			return places, err
		})
		if f == nil {
			return nil, err
		}
		if e.Data.Packed() {
			f.Advice = "Export with --unpack --dedup, and pack again."
		}
		return f.saying("%s an earlier one (%s of all), first %s. The source was not deduplicated, or a part of it was added twice.",
			e.subject(f, "repeats", "repeat"), percent(repeats.Len(), e.examples.Len()), f.first())
	},
}

var equalPair = Check{
	Code: "equal_pair", Severity: Warning, Advice: "Export with --exclude equal_pair. If the answers differed before truncation, raise the limit on length.",
	judge: func(ctx context.Context, e *Evidence) (*Finding, error) {
		if e.Data.Partner == nil {
			return nil, nil
		}
		equal, err := duplicates.EqualSides(ctx, e.Resources, e.Data)
		if err != nil {
			return nil, err
		}
		f := findingOf(equal)
		if f == nil {
			return nil, nil
		}
		return f.saying("%s the same ids in the chosen and the rejected column, first %s. Such a pair teaches no preference.", f.samples("has", "have"), f.first())
	},
}
