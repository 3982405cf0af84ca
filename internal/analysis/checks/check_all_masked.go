package checks

import (
	"context"
	"fmt"

	"laltweb/internal/dataset"
)

const nothingTrained mark = "nothing trained"

var allMasked = Check{
	Code: "all_masked", Severity: Error,
	Advice: "Check that the template's response marker is found in these samples, or drop them with --exclude all_masked.",
	inspect: func(p *pass) inspector {
		masked := p.marker(nothingTrained)
		return inspector{labelled: func(x *example) {
			if x.outline != nil && x.outline.length > 0 && x.agreement.trained == 0 {
				masked.whole(x.sample)
			}
		}}
	},
	judge: func(ctx context.Context, e *Evidence) (*Finding, error) {
		f, throughout := e.marked(nothingTrained), e.Counts.Trained == 0
		if f == nil || e.Data.Chat != nil && e.Data.Chat.Stream && !throughout {
			return nil, nil // A cut of a stream may lie wholly in a prompt.
		}
		lengths, _ := e.examples.Lengths.Summary()
		longest, err := e.examples.Select(ctx, dataset.Range{Lo: lengths.Max, Hi: lengths.Max}, e.selection(e.withMark(everywhere(nothingTrained))), nil)
		if err != nil {
			return nil, err
		}
		cause := "The template's response marker was probably not found."
		switch {
		case throughout && longest.Len() < e.examples.Len():
			cause = "It masks the whole dataset, so the chat template probably marks no replies."
			f.Advice = "Use a template that marks the replies, such as one with {% generation %} blocks for TRL, or correct the response marker. Then tokenize again."
		case longest.Len() > 0:
			cause = fmt.Sprintf("%s at the longest length, %d, so truncation probably cut off the response.", plural(longest.Len(), "is", "are"), lengths.Max)
			f.Advice = "Raise the limit on length, or drop these samples with --exclude all_masked."
		}
		return f.saying("%s every label masked by %s, first %s, so no token there is trained on. %s", e.subject(f, "has", "have"), e.mask(), f.first(), cause)
	},
}
