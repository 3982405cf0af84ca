package analysis

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/vocab"
)

// maxShifts is how many shifted tokens a comparison lists.
const maxShifts = 50

// A Comparison sets one dataset against another.
type Comparison struct {
	// Shared counts the samples that the other holds too, apart from BOS, EOS and padding at their ends.
	Shared int64
	// Pairs are the first of them, each with its first match.
	Pairs []Pair
	// Divergence is Jensen and Shannon's, of the token frequencies, from 0 to 1 bit. It is NaN if either has no tokens.
	Divergence float64
	// Shifts are the tokens whose shares differ most, either way.
	Shifts []Shift
	// Naming shows their ids, with the tokenizer of either dataset.
	Naming Naming
}

// A Pair is a sample and its match in the other dataset.
type Pair struct{ Sample, Other int64 }

// A Shift is a token's counts, and its share of one dataset less its share of the other.
type Shift struct {
	ID, Count, OtherCount int64
	Shift                 float64
}

// Comparable returns an [Unanswerable] error if the datasets' ids are known to mean different things.
func Comparable(own, other dataset.Tokenization) error {
	if own.Vocabulary != nil && other.Vocabulary != nil && !own.Vocabulary.SameTokens(other.Vocabulary) {
		return Unanswerable(fmt.Sprintf("the vocabularies differ: the tokenizers are %s and %s", own.Vocabulary.Name, other.Vocabulary.Name))
	}
	// A size may be rounded up, which changes no id's meaning.
	if small, large := min(own.VocabSize, other.VocabSize), max(own.VocabSize, other.VocabSize); small > 0 && !vocab.Fits(large, int(small)) {
		return Unanswerable(fmt.Sprintf("the vocabularies differ: they have %d and %d ids", own.VocabSize, other.VocabSize))
	}
	return nil
}

// Compare finds the samples of one surveyed dataset that occur in another, and how their tokens differ.
func (a *Analyzer) Compare(ctx context.Context, own, other *Survey, progress *dataset.Progress) (*Comparison, error) {
	d := own.dataset
	if err := cmp.Or(Comparable(d.Tokenization, other.dataset.Tokenization), own.Counts.Err(), other.Counts.Err()); err != nil {
		return nil, err
	}
	shares := make([]Comparison, pool.Workers())
	m := &match{Analyzer: a, progress: progress, own: d, other: other.dataset, frame: frameOf(d.Tokenization, other.dataset.Tokenization)}
	m.found = func(worker int, samples []int64, omitted int64) {
		if split, _ := slices.BinarySearch(samples, d.Len()); 0 < split && split < len(samples) {
			shares[worker].Shared += int64(split) + omitted
			for _, sample := range samples[:min(split, maxExamples)] {
				shares[worker].addPair(Pair{sample, samples[split] - d.Len()})
			}
		}
	}
	if err := m.run(ctx); err != nil {
		return nil, err
	}
	c := &Comparison{Naming: Naming{cmp.Or(d.Vocabulary, other.dataset.Vocabulary), own.Counts.Unsigned}}
	for _, share := range shares {
		c.Shared += share.Shared
		for _, pair := range share.Pairs {
			c.addPair(pair)
		}
	}
	c.Divergence, c.Shifts = compareCounts(own.Counts, other.Counts)
	return c, nil
}

// frameOf returns the special ids of both datasets, since only one may have a tokenizer.
func frameOf(a, b dataset.Tokenization) []int32 {
	frame := []int32{}
	for _, id := range []int64{a.BOS, a.EOS, a.Pad, b.BOS, b.EOS, b.Pad} {
		if id != vocab.None {
			frame = append(frame, dataset.Surrogate32(id))
		}
	}
	slices.Sort(frame)
	return slices.Compact(frame)
}

func (c *Comparison) addPair(pair Pair) {
	if len(c.Pairs) == maxExamples && pair.Sample > c.Pairs[maxExamples-1].Sample {
		return
	}
	c.Pairs = append(c.Pairs, pair)
	slices.SortFunc(c.Pairs, func(a, b Pair) int { return cmp.Compare(a.Sample, b.Sample) })
	c.Pairs = c.Pairs[:min(len(c.Pairs), maxExamples)]
}

// compareCounts returns the divergence of two distributions of tokens, and the largest shifts.
func compareCounts(own, other *Counts) (divergence float64, shifts []Shift) {
	if own.Tokens == 0 || other.Tokens == 0 {
		return math.NaN(), nil
	}
	add := func(id int64) {
		s := Shift{ID: id, Count: own.Of(id), OtherCount: other.Of(id)}
		p, q := float64(s.Count)/float64(own.Tokens), float64(s.OtherCount)/float64(other.Tokens)
		for _, share := range []float64{p, q} {
			if share > 0 {
				divergence += float64(share / 2 * math.Log2(2*share/(p+q)))
			}
		}
		if s.Shift = p - q; s.Shift != 0 {
			shifts = append(shifts, s)
		}
	}
	for _, token := range own.Used {
		add(token.ID)
	}
	for _, token := range other.Used {
		if own.Of(token.ID) == 0 {
			add(token.ID)
		}
	}
	slices.SortFunc(shifts, func(a, b Shift) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Shift), math.Abs(a.Shift)), cmp.Compare(a.ID, b.ID))
	})
	return min(max(divergence, 0), 1), slices.Clone(shifts[:min(len(shifts), maxShifts)])
}
