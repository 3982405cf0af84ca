package checks

import (
	"math"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// absent stands for a special token that is not known. Unlike [vocab.None], no block holds it.
const absent = math.MinInt64

// specials are the ids that frame a sample's content.
type specials struct {
	bos, eos, pad int64
	// otherEOS are the tokenizer's other ids that end a text.
	otherEOS []int64
}

func specialsOf(t dataset.Tokenization) specials {
	known := func(id int64) int64 {
		if id == vocab.None {
			return absent
		}
		return id
	}
	s := specials{bos: known(t.BOS), eos: known(t.EOS), pad: known(t.Pad)}
	if all := analysis.EOSIDs(t); len(all) > 1 {
		s.otherEOS = all[1:]
	}
	return s
}

func (s *specials) isEOS(id int64) bool { return id == s.eos || slices.Contains(s.otherEOS, id) }

func (s *specials) isSpecial(id int64) bool { return id == s.bos || id == s.pad || s.isEOS(id) }
