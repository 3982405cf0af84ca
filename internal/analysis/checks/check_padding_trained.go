package checks

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
)

const trainsPadding mark = "trains padding"

var paddingTrained = Check{
	Code: "padding_trained", Severity: Warning,
	Advice: "Set the labels to -100 wherever the attention mask is 0, or export with --strip-padding. " +
		"If your collator makes the labels anew, give --accept padding_trained.",
	inspect: func(p *pass) inspector {
		trained := p.marker(trainsPadding)
		return inspector{block: func(b *dataset.Block) {
			if b.Labels == nil || b.Attention == nil {
				return
			}
			isTrainedPadding := func(at int32) bool { return b.Attention[at] == 0 && b.Labels[at] == b.IDs[at] }
			for i, lo := range b.Starts {
				sample, hi := b.First+int64(i), b.Ends[i]
				// One such token alone may be an EOS that the attention mask took for padding.
				for _, at := range [...]int32{lo, hi - 2} {
					if hi-lo < 2 || !isTrainedPadding(at) || !isTrainedPadding(at+1) {
						continue
					}
					// An attention mask of nothing but 0 is for empty_sample.
					if p.judges(sample) && !hasBadMask(b, sample, true) && slices.Max(b.Attention[lo:hi]) > 0 {
						position := b.Offset + int64(at-lo)
						trained.at(sample, position, position+2)
					}
				}
			}
		}}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		f := e.marked(trainsPadding)
		if f == nil || !e.labelsFollowIDs() {
			return nil, nil
		}
		return f.saying("%s padding that %s trains, first %s. The loss does not look at the attention mask, so the model learns to write padding. "+
			"The labels were probably copied from the padded ids.", f.samples("has", "have"), e.mask(), f.first())
	},
}
