package checks

import (
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A naiveSample judges itself by the plainest reading of each rule.
type naiveSample struct {
	dataset.Tokenization
	ids, labels, attention []int64
}

func is(id, special int64) bool { return special != vocab.None && id == special }

func (s naiveSample) isPadding(i int) bool {
	if s.attention != nil {
		return s.attention[i] == 0
	}
	return is(s.ids[i], s.Pad)
}

func (s naiveSample) frames(i int) bool {
	return s.isPadding(i) || is(s.ids[i], s.BOS) || is(s.ids[i], s.EOS) || is(s.ids[i], s.Pad)
}

// trim returns the bounds of what is left when the ends that drop selects are gone.
func (s naiveSample) trim(drop func(int) bool) (lo, hi int) {
	for hi = len(s.ids); hi > 0 && drop(hi-1); {
		hi--
	}
	for lo < hi && drop(lo) {
		lo++
	}
	return lo, hi
}

func (s naiveSample) core() string {
	lo, hi := s.trim(s.frames)
	return fmt.Sprint(s.ids[lo:hi])
}

func (s naiveSample) run() (position int, found bool) {
	for start := range s.ids {
		for span := 1; span <= 13 && start+32*span <= len(s.ids); span++ {
			first, end := s.ids[start:start+span], start+32*span
			if slices.Equal(s.ids[start:end-span], s.ids[start+span:end]) &&
				slices.ContainsFunc(first, func(id int64) bool { return !is(id, s.Pad) }) &&
				(s.attention == nil || !slices.Contains(s.attention[start:end], 0)) && !s.isPlaceholder(start, end) {
				return start, true
			}
		}
	}
	return 0, false
}

// isPlaceholder reports whether a run is of one id, which is masked somewhere in its first 32 tokens and not known to be text.
func (s naiveSample) isPlaceholder(start, end int) bool {
	return s.labels != nil && slices.Equal(s.ids[start:end-1], s.ids[start+1:end]) &&
		slices.Contains(s.labels[start:start+32], masked) &&
		(s.Vocabulary == nil || s.Vocabulary.Kind(s.ids[start]) == vocab.Special)
}

func (s naiveSample) spells(names ...string) (position int, found bool) {
	if s.Vocabulary == nil {
		return 0, false
	}
	var text strings.Builder
	var owners []int
	for i, id := range s.ids {
		piece := "\x00"
		if kind := s.Vocabulary.Kind(id); kind == vocab.Text || kind == vocab.Byte {
			piece = string(s.Vocabulary.Bytes(id))
		}
		text.WriteString(piece)
		owners = append(owners, slices.Repeat([]int{i}, len(piece))...)
	}
	for at, owner := range owners {
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(text.String()[at:], name) }) {
			return owner, true
		}
	}
	return 0, false
}

var naiveMarks = []mark{
	outOfRange, hasRun, twoBOS, spellsSpecial, spellsHTML, spellsEither, empty, padded,
	nothingTrained, eosUntrained, lacksBOS, lacksEOS, lacksEither, lacksBoth,
}

// marks returns the position of each mark that the sample has, and its padding.
func (s naiveSample) marks() (marks map[mark]int, padding int) {
	marks = map[mark]int{}
	set := func(m mark, position int, holds bool) {
		if holds {
			marks[m] = position
		}
	}
	at := slices.IndexFunc(s.ids, func(id int64) bool { return id < 0 || s.VocabSize > 0 && id >= s.VocabSize })
	set(outOfRange, at, at >= 0)
	at, found := s.run()
	set(hasRun, at, found)
	for m, names := range map[mark][]string{
		spellsSpecial: {"<|endoftext|>"}, spellsHTML: {"<s>", "</s>"}, spellsEither: {"<|endoftext|>", "<s>", "</s>"},
	} {
		at, found = s.spells(names...)
		set(m, at, found)
	}

	lo, hi := s.trim(s.isPadding)
	if s.attention == nil && s.Pad == s.EOS && s.Pad != vocab.None && lo < hi && hi < len(s.ids) {
		hi++
	}
	padding = len(s.ids) - (hi - lo)
	set(padded, hi, padding > 0)
	set(padded, 0, lo > 0)
	set(twoBOS, lo, hi-lo >= 2 && is(s.ids[lo], s.BOS) && is(s.ids[lo+1], s.BOS) && !s.isPadding(lo+1))
	if s.core() == "[]" {
		marks[empty] = NoPosition
	} else {
		noBOS, noEOS := !is(s.ids[lo], s.BOS), !is(s.ids[hi-1], s.EOS)
		set(lacksBOS, lo, noBOS)
		set(lacksEOS, hi-1, noEOS)
		set(lacksEither, hi-1, noEOS)
		set(lacksEither, lo, noBOS)
		set(lacksBoth, hi-1, noBOS && noEOS)
	}

	set(nothingTrained, NoPosition, len(s.labels) > 0 && !slices.ContainsFunc(s.labels, func(label int64) bool { return label != masked }))
	var stops []bool // whether each EOS of the response is trained
	responding, firstStop := false, -1
	for i, label := range s.labels {
		if !is(s.ids[i], s.EOS) {
			responding = responding || label != masked
			if is(label, s.EOS) {
				stops = append(stops, true)
			}
		} else if responding {
			if stops = append(stops, label != masked); firstStop < 0 {
				firstStop = i
			}
		}
	}
	set(eosUntrained, firstStop, len(stops) > 0 && !slices.Contains(stops, true))
	return marks, padding
}
