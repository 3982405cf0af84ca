package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/checks"
	"laltweb/internal/analysis/leaks"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// leakJudge returns the judge of leaked_sample, or nil if there is nothing to check against.
func leakJudge(e *catalog.Entry) checks.LeakJudge {
	sets := heldOutSets(e)
	training, heldOut := e.JoinedSplits()
	if len(sets) == 0 && heldOut == "" {
		return nil
	}
	return func(ctx context.Context, assume func(string, ...any)) (*checks.Finding, error) {
		var places []leaks.Place
		var leaked, unchecked []string
		var fromSplit bool
		if heldOut != "" {
			unchecked = append(unchecked, fmt.Sprintf("the folders %s and %s are one dataset here; give them as two paths to check one against the other", training, heldOut))
		}
		for _, set := range sets {
			report, err := checkAgainst(ctx, e, set)
			if why, ok := errors.AsType[analysis.Unanswerable](err); ok {
				unchecked = append(unchecked, string(why))
				continue
			} else if err != nil {
				return nil, err
			}
			for _, caveat := range report.Caveats {
				assume("leaks: %s", caveat)
			}
			if len(report.Leaks) > 0 {
				places, leaked = append(places, slices.Concat(report.Places...)...), append(leaked, report.summary(set))
				fromSplit = fromSplit || set.entry != nil
			}
		}
		if len(places) == 0 && unchecked != nil {
			return nil, checks.CannotRun(strings.Join(unchecked, "; "))
		} else if len(places) == 0 {
			return nil, nil
		}
		for _, why := range unchecked {
			assume("leaks: %s", why)
		}
		d, err := e.Wait(ctx)
		if err != nil {
			return nil, err
		}
		f := leakFinding(d, places, leaked)
		if fromSplit { // An export opens one dataset, and so has to be told of the split.
			f.Advice = "Export with --not-leaking and the path of the split (over HTTP, exclude=leaked_sample), or evaluate on other items."
		}
		return f, nil
	}
}

// checkAgainst is [Leaks] with the defaults. Its error is [analysis.Unanswerable] where nothing could be looked for.
func checkAgainst(ctx context.Context, e *catalog.Entry, set TestSet) (*LeakReport, error) {
	if _, err := set.Tag(ctx); err != nil && set.entry.Stats().State == catalog.Failed {
		return nil, analysis.Unanswerable(fmt.Sprint("cannot read ", err))
	}
	report, err := Leaks(ctx, e, set, leaks.Options{})
	if err != nil {
		return nil, err
	} else if why := report.judgedNone(set); why != "" {
		return nil, analysis.Unanswerable(why)
	}
	return report, nil
}

// summary says which items leaked, as in "2 of the 40 items of test (7, 12)".
func (r *LeakReport) summary(set TestSet) string {
	const mostListed = 5
	var indices []string
	for _, leak := range r.Leaks[:min(len(r.Leaks), mostListed)] {
		indices = append(indices, fmt.Sprint(r.Source.Index(leak.Item)))
	}
	if indices = slices.Compact(indices); len(r.Leaks) > mostListed {
		indices = append(indices, "…")
	}
	return fmt.Sprintf("%s of the %s items of %s (%s)", humanize.Comma(int64(len(r.Leaks))), humanize.Comma(r.Items), set.Name, strings.Join(indices, ", "))
}

func leakFinding(d *dataset.Dataset, places []leaks.Place, leaked []string) *checks.Finding {
	const mostExamples = 10
	slices.SortFunc(places, func(a, b leaks.Place) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Start, b.Start))
	})
	places = slices.Clone(slices.CompactFunc(places, func(a, b leaks.Place) bool { return a.Index == b.Index }))
	example := func(p leaks.Place) checks.Example {
		return checks.Example{Sample: p.Index, Position: p.Start, End: p.End}
	}
	f := &checks.Finding{Count: int64(len(places))}
	for _, place := range places[:min(len(places), mostExamples)] {
		f.Examples = append(f.Examples, example(place))
	}
	subject := "1 sample holds"
	if f.Count > 1 {
		subject = humanize.Comma(f.Count) + " samples hold"
	}
	f.Message = fmt.Sprintf("%s %s, first sample %d at position %d. A model that is trained on them scores too well on those items.",
		subject, strings.Join(leaked, " and "), places[0].Index, places[0].Start)
	f.Select = func(context.Context, *dataset.Progress) (*dataset.Selection, error) {
		return (&leaks.Report{Places: [][]leaks.Place{places}}).Select(d.Len()), nil
	}
	f.Locate = func(_ context.Context, samples []int64) (examples []checks.Example, _ error) {
		for _, sample := range samples {
			if i, found := slices.BinarySearchFunc(places, sample, func(p leaks.Place, sample int64) int { return cmp.Compare(p.Index, sample) }); found {
				examples = append(examples, example(places[i]))
			}
		}
		return examples, nil
	}
	return f
}

// cacheLeaks leaves in the cache all that leaked_sample needs.
func cacheLeaks(ctx context.Context, e *catalog.Entry) error {
	for _, set := range heldOutSets(e) {
		_, err := checkAgainst(ctx, e, set)
		if _, skipped := errors.AsType[analysis.Unanswerable](err); err != nil && !skipped {
			return err
		}
	}
	return nil
}
