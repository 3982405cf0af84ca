package analysis

// A summary is what the scan learns of a shard or a part of one, but for the
// token counts and the hashes. Samples have their numbers in the shard.
type summary struct {
	Marks [markCount]marked
	// Samples and Tokens leave out those that are not judged, as all that follows does.
	Samples, Tokens int64
	// Delimitable counts the samples that should have a separator: all but the empty and the cut.
	Delimitable int64
	Padding     int64
	// Fallbacks goes with fallbackKinds.
	Fallbacks [len(fallbackKinds)]occurrences
	// LongestMasked is among the samples with no trained token.
	LongestMasked longest
	// Untrained counts the tokens that the loss ignores, judged or not.
	Untrained int64
}

// occurrences are the tokens of one kind.
type occurrences struct {
	Tokens   int64
	Examples examples
}

// longest is the greatest length among some samples, and how many have it.
type longest struct{ Length, Samples int64 }

func (l *longest) merge(other longest) {
	switch {
	case other.Length > l.Length:
		*l = other
	case other.Length == l.Length:
		l.Samples += other.Samples
	}
}

// merge adds another part of the same shard, in any order.
func (s *summary) merge(part *summary) {
	for m := range s.Marks {
		s.Marks[m].merge(part.Marks[m])
	}
	for k := range s.Fallbacks {
		s.Fallbacks[k].Tokens += part.Fallbacks[k].Tokens
		s.Fallbacks[k].Examples.add(part.Fallbacks[k].Examples...)
	}
	s.Samples += part.Samples
	s.Tokens += part.Tokens
	s.Delimitable += part.Delimitable
	s.Padding += part.Padding
	s.Untrained += part.Untrained
	s.LongestMasked.merge(part.LongestMasked)
}
