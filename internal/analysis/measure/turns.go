package measure

import (
	"cmp"
	"context"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

func needsChat(d *dataset.Dataset) string {
	if d.Chat == nil {
		return cmp.Or(needsTokenizer(d), "conversations, and no chat template was found in the data; name one with --chat-template")
	}
	return ""
}

// turnsMeasure counts the turns of all of a sample's examples.
func turnsMeasure(_ context.Context, in Inputs) (method, error) {
	t := in.Data.Tokenization
	return method{
		key:      fmt.Sprint(t.Chat.Key(), t.Vocabulary.Identity(), t.EOS, t.Pad),
		extras:   dataset.Extras{Attention: true},
		newMeter: func() meter { return (&turnMeter{tokenization: t}).add },
	}, nil
}

type turnMeter struct {
	tokenization dataset.Tokenization
	// ids and attention gather the sample's fragments, since a marker may straddle two.
	ids, attention []int32
	turns          []chat.Turn
}

func (m *turnMeter) add(b *dataset.Block, i int) float64 {
	if b.Offset == 0 {
		m.ids, m.attention, m.turns = m.ids[:0], m.attention[:0], m.turns[:0]
	}
	m.ids = append(m.ids, b.Sample(i)...)
	var attention []int32
	if b.Attention != nil {
		m.attention = append(m.attention, b.Attention[b.Starts[i]:b.Ends[i]]...)
		attention = m.attention
	}
	if b.Rest == 0 {
		for _, example := range b.Examples(i) {
			m.turns, _ = analysis.AppendTurns(m.turns, &m.tokenization, m.ids, nil, attention, example)
		}
	}
	return float64(len(m.turns))
}
