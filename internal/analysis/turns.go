package analysis

import (
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// EOSIDs returns every id that ends a text: all that the tokenizer lists, or else the one that the user gave.
func EOSIDs(t dataset.Tokenization) []int64 {
	switch {
	case t.EOS == vocab.None:
		return nil
	case t.Vocabulary != nil && t.Vocabulary.EOS == t.EOS && len(t.Vocabulary.EOSIDs) > 0:
		return t.Vocabulary.EOSIDs
	}
	return []int64{t.EOS}
}

// SampleTurns returns the turns of all of a sample's examples. The sample must
// have been read whole, with its labels and attention mask.
func SampleTurns(t dataset.Tokenization, s *dataset.Sample) []chat.Turn {
	turns := []chat.Turn{}
	for _, example := range s.Examples() {
		turns, _ = AppendTurns(turns, &t, s.Tokens, s.Labels, s.Attention, example)
	}
	return turns
}

// AppendTurns appends the turns of the example that is a span of ids, with
// their places in ids. It also returns the span less its padding. labels and
// attention run parallel to ids, or are nil.
func AppendTurns[T chat.ID](turns []chat.Turn, t *dataset.Tokenization, ids, labels, attention []T, example dataset.Span) ([]chat.Turn, dataset.Span) {
	marks, padding := ids, t.Pad
	if attention != nil {
		marks, padding = attention, 0
	}
	lo, hi, first := int(example.Start), int(example.End), len(turns)
	for lo < hi && int64(marks[hi-1]) == padding {
		hi--
	}
	for lo < hi && int64(marks[lo]) == padding {
		lo++
	}
	turns = chat.AppendTurns(turns, t.Chat, ids[lo:hi])
	// Without a mask, the first pad id after the content may be the conversation's own last token.
	if last := len(turns) - 1; attention == nil && last >= first && hi < int(example.End) && chat.IndexEnd(t.Chat, ids[hi:hi+1]) == 0 {
		switch turn := &turns[last]; {
		case !turn.Ended:
			turn.Ended = true
			fallthrough
		case labels != nil && labels[hi] != dataset.IgnoredLabel, labels == nil && t.Pad == t.EOS:
			turn.End++
			hi++
		}
	}
	for i := first; i < len(turns); i++ {
		turn := &turns[i]
		turn.Start, turn.End, turn.Body, turn.BodyEnd = turn.Start+lo, turn.End+lo, turn.Body+lo, turn.BodyEnd+lo
	}
	return turns, dataset.Span{Start: int64(lo), End: int64(hi)}
}
