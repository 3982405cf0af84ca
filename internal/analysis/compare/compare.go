// Package compare sets one dataset against another: which samples they share,
// how their token frequencies differ, and what of that cannot be told.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/counts"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A Side is one of the datasets that are compared.
type Side struct {
	Name   string
	Data   *dataset.Dataset
	Counts *counts.Counts
	// Stream says that the samples are cuts of one stream, though their format does not call them windows.
	Stream bool
}

// A Comparison sets one dataset against another.
type Comparison struct {
	*duplicates.Overlap
	// Comparable says that the overlap is all the text that the two share. Note says why, where it is not.
	Comparable bool
	// Note says what the comparison could not see, if anything.
	Note string
	// Divergence is Jensen and Shannon's, of the token frequencies, from 0 to 1 bit. It is NaN if either has no tokens.
	Divergence float64
	// Shifts are the tokens whose shares differ most, either way.
	Shifts []Shift
	// Naming shows their ids, with the tokenizer of either dataset.
	Naming analysis.Naming
}

// CheckVocabularies returns an [analysis.Unanswerable] error if the datasets' ids are known to mean different things.
func CheckVocabularies(own, other dataset.Tokenization) error {
	if own.Vocabulary != nil && other.Vocabulary != nil && !own.Vocabulary.SameTokens(other.Vocabulary) {
		return analysis.Unanswerable(fmt.Sprintf("the vocabularies differ: the tokenizers are %s, of %d tokens, and %s, of %d",
			own.Vocabulary.Name, own.Vocabulary.Size(), other.Vocabulary.Name, other.Vocabulary.Size()))
	}
	// A size may be rounded up, which changes no id's meaning.
	if small, large := min(own.VocabSize, other.VocabSize), max(own.VocabSize, other.VocabSize); small > 0 && !vocab.Fits(large, int(small)) {
		return analysis.Unanswerable(fmt.Sprintf("the vocabularies differ: they have %d and %d ids", own.VocabSize, other.VocabSize))
	}
	return nil
}

// New compares two datasets, given the samples of own that occur in other.
func New(own, other Side, overlap *duplicates.Overlap) (*Comparison, error) {
	if err := cmp.Or(own.Counts.Err(), other.Counts.Err()); err != nil {
		return nil, err
	}
	c := &Comparison{Overlap: overlap, Naming: own.Counts.Naming}
	c.Naming.Vocabulary = cmp.Or(own.Data.Vocabulary, other.Data.Vocabulary)
	c.Divergence, c.Shifts = compareCounts(own.Counts, other.Counts)
	cuts := UnlikeCuts(own, other)
	notes := slices.Compact([]string{cuts, own.damage(), other.damage()})
	c.Comparable, c.Note = cuts == "", strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " ")
	return c, nil
}

// UnlikeCuts says why shared text need not make equal samples, or returns "".
func UnlikeCuts(own, other Side) string {
	const instead = "so shared text seldom makes equal samples, and the overlap cannot be told this way. /leaks finds it wherever the cuts fall."
	for _, side := range []Side{own, other} {
		if side.Stream || analysis.UnitOf(side.Data) == dataset.Window {
			return fmt.Sprintf("The samples of %s are windows cut from a stream, %s", side.Name, instead)
		}
	}
	if a, b := analysis.UnitOf(own.Data), analysis.UnitOf(other.Data); a != b {
		return fmt.Sprintf("The samples of %s are %ss and those of %s are %ss, %s", own.Name, a, other.Name, b, instead)
	}
	return ""
}

// damage says what the side lacks, or returns "".
func (s Side) damage() string {
	switch {
	case slices.ContainsFunc(s.Data.Shards, func(shard *dataset.Shard) bool { return shard.Problem != "" }):
		return fmt.Sprintf("%s is damaged, so only its readable samples were compared, and more may be shared.", s.Name)
	case len(s.Data.MissingShards) > 0:
		return fmt.Sprintf("%s lacks some of its shards, so more may be shared.", s.Name)
	}
	return ""
}
