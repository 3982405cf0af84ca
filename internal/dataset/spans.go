package dataset

// A Span is the tokens of a sample from Start up to but excluding End.
type Span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// spans are stretches of a shard's stored tokens, in order and apart: the
// examples of packed rows, or what is left of samples without their padding.
// The zero value stands for none.
type spans struct {
	// gaps has the tokens between each stretch and the one before.
	lengths, gaps *Index
}

// at returns the stored token at which stretch i starts, and its length.
func (s spans) at(i int64) (start, length int64) {
	start, length = s.lengths.Span(i)
	earlierGaps, gap := s.gaps.Span(i)
	return start + earlierGaps + gap, length
}

// fill is at for a run of stretches. It fills all but the last of starts and
// ends, which are both one longer than the run.
func (s spans) fill(starts, ends []int64, first int64) {
	s.lengths.Bounds(starts, first)
	s.gaps.Bounds(ends, first)
	for i := range len(starts) - 1 {
		starts[i], ends[i] = starts[i]+ends[i+1], starts[i+1]+ends[i+1]
	}
}

// A spansBuilder makes spans from stretches, in order.
type spansBuilder struct {
	lengths, gaps IndexBuilder
	// end is where the last stretch ended.
	end int64
}

func (b *spansBuilder) add(start, end int64) {
	b.gaps.Add(start - b.end)
	b.lengths.Add(end - start)
	b.end = end
}

func (b *spansBuilder) finish() spans { return spans{b.lengths.Finish(), b.gaps.Finish()} }
