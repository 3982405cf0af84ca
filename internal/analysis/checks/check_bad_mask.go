package checks

import (
	"context"
	"fmt"
	"strings"

	"laltweb/internal/dataset"
)

const (
	impossibleMask      mark = "impossible mask"
	impossibleAttention mark = "impossible attention mask"
)

var badMask = Check{
	Code: "bad_mask", Severity: Error,
	Advice: "Write the column again from the final ids. A mask has a 0 or a 1 for each token, and the lengths of a row's examples add up to the row's.",
	inspect: func(p *pass) inspector {
		either, attention := p.marker(impossibleMask), p.marker(impossibleAttention)
		return inspector{block: func(b *dataset.Block) {
			for _, bad := range b.BadMasks {
				value := Example{Sample: bad.Sample, Position: bad.Position, End: bad.Position + 1, IDs: []int64{int64(bad.Value)}}
				if either.add(value); bad.Attention {
					attention.add(value)
				}
			}
		}}
	},
	judge: func(ctx context.Context, e *Evidence) (*Finding, error) {
		var problems []string
		values := e.marked(impossibleMask)
		if values != nil {
			column := e.mask()
			if attention := e.marked(impossibleAttention); attention != nil && attention.first() == values.first() {
				column = "`attention_mask`"
			}
			problems = append(problems, fmt.Sprintf("In %s, %s has the value %d, so the column probably holds something else, such as the ids",
				column, values.first(), values.Examples[0].IDs[0]))
		}
		misfits, said := e.faults("bad_mask")
		if misfits != nil {
			problems = append(problems, said)
		}
		f, err := e.union(ctx, misfits, values)
		if f == nil {
			return nil, err
		}
		return f.saying("%s a mask or boundaries that cannot describe the ids. %s.", f.samples("has", "have"), strings.Join(problems, ". "))
	},
}
