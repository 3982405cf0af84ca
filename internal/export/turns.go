package export

import (
	"cmp"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
)

// maxTurnTokens bounds a sample whose turns are looked for, as that takes all of it at once.
const maxTurnTokens = 2 << 20

// turns adds those of the whole sample, even where only a stretch of it was read.
func (e *Encoder) turns(d *dataset.Dataset, s *dataset.Sample) {
	if d.Chat == nil {
		e.Raw(`,"turns":[]`)
		return
	} else if s.Length > maxTurnTokens {
		e.Raw(`,"turns":null`)
		return
	}
	if int64(len(s.Tokens)) < s.Length {
		var reader dataset.Reader
		whole := []dataset.Sample{d.Find(s.Index, 0, s.Length)}
		if err := cmp.Or(reader.Read(whole, Include{Turns: true}.Extras()), reader.Check()); err != nil {
			e.err = cmp.Or(e.err, err)
			return
		}
		s = &whole[0]
	}
	e.Raw(`,"turns":[`)
	for i, turn := range analysis.SampleTurns(d.Tokenization, s) {
		if i > 0 {
			e.Raw(",")
		}
		e.Raw(`{"role":`)
		e.String(turn.Role.String())
		e.Raw(",")
		e.startAndEnd(int64(turn.Start), int64(turn.End))
	}
	e.Raw("]")
}
