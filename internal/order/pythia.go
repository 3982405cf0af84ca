package order

import (
	"fmt"

	"laltweb/internal/order/settings"
)

// pythia is the preshuffled copy of Pythia's data, in which each sequence is
// one row of the run, in order. The data before shuffling replays as GPT-NeoX.
type pythia struct {
	deal
	size, count, seqLength int64
}

func readPythia(p *planner) trainer {
	p.indexedInput(p.Get("data_path").Text())
	t := &pythia{
		size: p.Get("train_batch_size").Or(1024).Int(1, maxRows), seqLength: p.Get("seq_length").Or(2048).Count(),
		count: p.Get("train_iters").Or(143_000).Count(),
	}
	t.deal = deal{microBatch: t.size, ranks: 1}
	p.assume("all rows are listed under one rank and one micro-batch, as the preshuffled data records neither")
	return t
}

func (t *pythia) build(b *builder) (loader, error) {
	file := b.Files[0][0]
	if data := file.Data; data.Tokens() != data.Len()*(t.seqLength+1) {
		return nil, fmt.Errorf("%s is not preshuffled, as its sequences do not have seq_length + 1 = %d tokens each; replay it as gpt-neox",
			file.Dataset, t.seqLength+1)
	}
	b.addSamples(file, settings.MaxCount)
	l := *t
	if fit := file.Data.Len() / t.size; fit < t.count {
		b.assume("the data holds %d of the %d steps planned", fit, t.count)
		l.count = fit
	}
	return &l, nil
}

func (t *pythia) steps() int64 { return t.count }

func (t *pythia) draw(slots []slot, step int64) []slot {
	for j := range t.size {
		slots = append(slots, t.slot(j, 0, step*t.size+j))
	}
	return slots
}
