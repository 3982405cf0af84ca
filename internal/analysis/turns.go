package analysis

import (
	"slices"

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
	lo, hi := trimPadding(t, ids, labels, attention, int(example.Start), int(example.End))
	first := len(turns)
	turns = chat.AppendTurns(turns, t.Chat, ids[lo:hi])
	for i := first; i < len(turns); i++ {
		turn := &turns[i]
		turn.Start, turn.End, turn.Body, turn.BodyEnd = turn.Start+lo, turn.End+lo, turn.Body+lo, turn.BodyEnd+lo
	}
	if attention == nil && len(turns) > first {
		last := &turns[len(turns)-1]
		recoverEnd(last, t, ids[:example.End], labels)
		hi = last.End
	}
	return turns, dataset.Span{Start: int64(lo), End: int64(hi)}
}

// trimPadding narrows the places from lo to hi until neither end can be padding. Without
// an attention mask, that is the pad id or an untrained EOS: many writers pad with EOS, whatever the tokenizer says.
func trimPadding[T chat.ID](t *dataset.Tokenization, ids, labels, attention []T, lo, hi int) (int, int) {
	isPadding := func(at int, leads bool) bool {
		id := int64(ids[at])
		switch {
		case attention != nil:
			return attention[at] == 0
		case id == t.Pad:
			return true
		case leads && id == t.BOS, labels == nil && !leads, labels != nil && labels[at] != dataset.IgnoredLabel:
			return false
		}
		return slices.Contains(EOSIDs(*t), id)
	}
	for lo < hi && isPadding(hi-1, false) {
		hi--
	}
	for lo < hi && isPadding(lo, true) {
		lo++
	}
	return lo, hi
}

// recoverEnd gives a conversation's last turn back the end markers that were taken for padding because they share its id.
func recoverEnd[T chat.ID](last *chat.Turn, t *dataset.Tokenization, ids, labels []T) {
	markerFollows := func() bool { return last.End < len(ids) && chat.IndexEnd(t.Chat, ids[last.End:last.End+1]) == 0 }
	isTrained := func(at int) bool { return labels != nil && at < len(ids) && labels[at] != dataset.IgnoredLabel }
	if !last.Ended && markerFollows() {
		last.End, last.Ended = last.End+1, true
	}
	mayCloseWithEOS := t.Chat.ClosesWithEOS || labels == nil && t.Pad == t.EOS
	if mayCloseWithEOS && markerFollows() && int64(ids[last.End]) == t.EOS && !slices.Contains(ids[last.BodyEnd:last.End], ids[last.End]) {
		last.End++
	}
	// One more that is trained was added on purpose. A run of them is padding that nobody masked.
	if markerFollows() && isTrained(last.End) && !isTrained(last.End+1) {
		last.End++
	}
}
