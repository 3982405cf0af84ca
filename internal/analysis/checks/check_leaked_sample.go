package checks

import "context"

// A LeakJudge judges leaked_sample, and tells assume of what it did not look at.
type LeakJudge func(ctx context.Context, assume func(format string, args ...any)) (*Finding, error)

var leakedSample = Check{
	Code: "leaked_sample", Severity: Warning, Advice: "Export with --exclude leaked_sample, or evaluate on other items.",
	judge: func(ctx context.Context, e *Evidence) (*Finding, error) {
		if e.Leaks == nil {
			return nil, notAsked("needs --against, or a validation or test split that is open too; --not-leaking takes the path of a split")
		}
		return e.Leaks(ctx, e.assume)
	},
}
