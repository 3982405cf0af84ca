package analysis

import "laltweb/internal/dataset"

// training is what is known so far of a sample's labels.
type training struct {
	any bool
	// begun is set by a trained token other than EOS. An EOS before that belongs to the prompt.
	begun                  bool
	eosIgnored, eosTrained bool
}

func (e *examiner) traceTraining(b *dataset.Block) {
	if b.Labels == nil {
		return
	}
	for i := range b.Len() {
		if b.Offset == 0 {
			e.training = training{}
		}
		ids := b.Sample(i)
		e.summary.Untrained += e.training.extend(ids, b.Labels[b.Starts[i]:b.Ends[i]], e.eos)
		sample, length := b.First+int64(i), b.Offset+int64(len(ids))
		switch t := e.training; {
		case b.Rest > 0 || length == 0 || !e.judges(sample):
		case !t.any:
			e.mark(allMasked, sample)
			e.summary.LongestMasked.merge(longest{Length: length, Samples: 1})
		case t.eosIgnored && !t.eosTrained:
			e.mark(eosUntrained, sample)
		}
	}
}

// extend takes in a sample's next tokens, and returns how many are not trained on.
func (t *training) extend(ids, labels []int32, eos int64) (untrained int64) {
	begun := t.begun
	for k, label := range labels[:len(ids)] {
		switch isEOS := int64(ids[k]) == eos; {
		case label == dataset.IgnoredLabel:
			untrained++
			if isEOS && begun {
				t.eosIgnored = true
			}
		case !isEOS:
			begun = true
			if int64(label) == eos { // The labels are stored already shifted.
				t.eosTrained = true
			}
		case begun:
			t.eosTrained = true
		}
	}
	t.begun, t.any = begun, t.any || untrained < int64(len(ids))
	return untrained
}
