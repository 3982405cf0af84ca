package checks

import (
	"context"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

// A cap shows as at least capSamples at the longest length, and capRatio times
// as many as at any of the capNeighbours lengths below it.
const (
	capSamples    = 10
	capRatio      = 3
	capNeighbours = 8
)

// endsProperly marks the conversations whose last turn has its end, and which so were not truncated.
const endsProperly mark = "ends properly"

var lengthCap = Check{
	Code: "length_cap", Severity: Warning, Advice: "Raise the writer's limit on length, or split long documents.",
	inspect: func(p *pass) inspector {
		ended := p.marker(endsProperly)
		return inspector{conversation: func(x *example) {
			if n := len(x.turns); n > 0 && x.turns[n-1].Ended {
				ended.whole(x.sample)
			}
		}}
	},
	judge: judgeLengths,
}

func judgeLengths(ctx context.Context, e *Evidence) (*Finding, error) {
	d := e.examples
	if analysis.UnitOf(d) == dataset.Window || e.IsStream() {
		return nil, nil
	}
	unjudged, judged, top := map[int64]int64{}, map[int64]int64{}, int64(0)
	for sample := range e.unjudged() {
		_, length := d.Span(sample)
		unjudged[length]++
	}
	for length, count := range d.Lengths.All() {
		if count > unjudged[length] {
			judged[length], top = count-unjudged[length], length
		}
	}
	var below int64
	for length := top - capNeighbours; length < top; length++ {
		below = max(below, judged[length])
	}
	fewest := max(capSamples, capRatio*below)
	if len(judged) < 2 || judged[top] < fewest {
		return nil, nil
	}
	capped, err := d.Select(ctx, dataset.Range{Lo: top, Hi: top}, nil, nil)
	if err != nil {
		return nil, err
	}
	capped.Remove(e.selection(e.withMark(everywhere(endsProperly))))
	if capped = e.judged(capped); capped.Len() < fewest {
		return nil, nil
	}
	f, err := e.about(ctx, capped, func(_ context.Context, samples []int64) (lastTokens []Example, _ error) {
		for _, sample := range samples {
			lastTokens = append(lastTokens, Example{Sample: sample, Position: top - 1, End: top})
		}
		return lastTokens, nil
	})
	if err != nil {
		return nil, err
	}
	return f.saying("%s the longest length, %d, first sample %d, against at most %s at any of the %d lengths below. They were probably truncated there.",
		e.subject(f, "has", "have"), top, f.Examples[0].Sample, number(below), capNeighbours)
}
