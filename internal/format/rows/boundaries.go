package rows

import (
	"fmt"
	"iter"

	"laltweb/internal/dataset"
)

// A convention reads the examples of a row of so many tokens from a column's
// values, and appends them to dst. Or it says what is wrong with the values.
type convention func(dst []dataset.Span, values iter.Seq2[int64, int64], tokens int64) (examples []dataset.Span, problem string)

var conventions = map[string]convention{
	roleLengths: byLengths, roleStarts: byStarts, rolePositions: byPositions, roleAttention: byNumbers,
}

// byLengths reads TRL's seq_lengths, such as 3 2 for a row of 5. The caller judges a sum that falls short.
func byLengths(dst []dataset.Span, lengths iter.Seq2[int64, int64], tokens int64) ([]dataset.Span, string) {
	var end int64
	for _, length := range lengths {
		if length < 0 || length > tokens-end {
			return dst, fmt.Sprintf("has an example of %d tokens at position %d, but the row has %d", length, end, tokens)
		}
		if length > 0 {
			dst, end = append(dst, dataset.Span{Start: end, End: end + length}), end+length
		}
	}
	return dst, ""
}

// byStarts reads NeMo's seq_start_id, such as 0 3 for a row of 5. The row's end may follow.
func byStarts(dst []dataset.Span, starts iter.Seq2[int64, int64], tokens int64) ([]dataset.Span, string) {
	previous := int64(-1)
	for place, start := range starts {
		if place == 0 && start != 0 || start <= previous || start > tokens {
			return dst, fmt.Sprintf("has the start %d, but starts must rise from 0 within the row's %d tokens", start, tokens)
		}
		if previous = start; place > 0 {
			dst[len(dst)-1].End = start
		}
		if start < tokens {
			dst = append(dst, dataset.Span{Start: start, End: tokens})
		}
	}
	if previous < 0 {
		return dst, "is empty"
	}
	return dst, ""
}

// byPositions reads position_ids, such as 0 1 2 0 1 0 0. Each example counts up
// from 0, though the first may have begun in an earlier row. A position that
// nothing counts up to or from is padding, if it is one that writers pad with:
// 1 or less, or the one before it.
func byPositions(dst []dataset.Span, positions iter.Seq2[int64, int64], tokens int64) (_ []dataset.Span, problem string) {
	// The run in hand starts at a place with the position first. The position before it was earlier.
	var start, first, earlier, previous, count int64
	finishRun := func(end int64) {
		switch alone := end-start == 1 && tokens > 1; {
		case !alone && (first == 0 || start == 0):
			dst = append(dst, dataset.Span{Start: start, End: end})
		case alone && (first <= 1 || first == earlier):
		case problem == "":
			problem = fmt.Sprintf("jumps from %d to %d at position %d", earlier, first, start)
		}
	}
	for place, position := range positions {
		if place == 0 {
			first, earlier = position, position
		} else if position != previous+1 || previous < 0 {
			finishRun(place)
			start, first, earlier = place, position, previous
		}
		previous, count = position, place+1
	}
	if count != tokens {
		return dst, fmt.Sprintf("has a length of %d, where the ids have %d", count, tokens)
	}
	if finishRun(tokens); len(dst) == 0 && problem == "" {
		problem = "never counts up"
	}
	return dst, problem
}

// byNumbers reads LLaMA-Factory's attention_mask, such as 1 1 1 2 2 0 0.
func byNumbers(dst []dataset.Span, numbers iter.Seq2[int64, int64], tokens int64) ([]dataset.Span, string) {
	var highest int64
	for place, number := range numbers {
		switch {
		case place >= tokens || number != 0 && number != highest && number != highest+1:
			return dst, fmt.Sprintf("has the value %d at position %d", number, place)
		case number > highest:
			dst, highest = append(dst, dataset.Span{Start: place, End: place + 1}), number
		case number > 0:
			dst[len(dst)-1].End = place + 1
		}
	}
	return dst, ""
}
