package leaks

import (
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A cut is what the end of a sample means for the text.
type cut uint8

const (
	endsText    cut = iota // the sample is a document
	endsWord               // the next sentence goes on from it
	endsNothing            // it was cut from a stream, perhaps inside a word
)

// leadInTokens of a stream are read again before each part, so that the cut between two parts hides nothing.
const leadInTokens = 4096

// cuts says where the text of a dataset goes on from one sample to the next.
type cuts struct {
	dataset.Tokenization
	sentences bool
	// windows says that the samples are cut from a stream.
	windows bool
}

// cutsOf also takes rows of one length for windows, as a table does not say how its rows were cut.
func cutsOf(d *dataset.Dataset) cuts {
	const shortestRow = 16
	isOf := func(unit dataset.Unit) bool {
		return slices.ContainsFunc(d.Shards, func(s *dataset.Shard) bool { return s.Unit == unit })
	}
	c := cuts{Tokenization: d.Tokenization, sentences: isOf(dataset.Sentence)}
	lengths, _ := d.Lengths.Summary()
	full := d.Lengths.Within(dataset.Range{Lo: lengths.Max, Hi: lengths.Max}).Samples()
	evenRows := full > 1 && d.Len()-full <= max(d.Len()/10, 1) && lengths.Max >= shortestRow && !d.Packed()
	c.windows = isOf(dataset.Window) || evenRows
	return c
}

// after returns the cut after a sample that ends in tail.
func (c *cuts) after(tail []int32) cut {
	if !c.flows() || len(tail) == 0 {
		return endsText
	}
	switch last := int64(tail[len(tail)-1]); {
	case last == c.EOS || last == c.Pad || c.Vocabulary != nil && c.Vocabulary.Kind(last) == vocab.Special:
		return endsText
	case c.sentences:
		return endsWord
	}
	return endsNothing
}

func (c *cuts) flows() bool { return c.sentences || c.windows }

// leadIn returns the samples to read before first.
func (c *cuts) leadIn(d *dataset.Dataset, first int64) dataset.Run {
	start, _ := d.Span(first)
	if !c.flows() || start == 0 {
		return dataset.Run{First: first, End: first}
	}
	from, _ := d.Locate(max(start-leadInTokens, 0))
	return dataset.Run{First: from, End: first}
}
