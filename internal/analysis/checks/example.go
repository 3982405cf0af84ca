package checks

import (
	"iter"
	"sort"

	"laltweb/internal/chat"
	"laltweb/internal/dataset"
	"laltweb/internal/tensor/kernel"
)

// An example is a sample, or a fragment of one, with its labels and its turns.
// Places count from the start of ids.
type example struct {
	sample int64
	// offset is the position in the sample of ids[0].
	offset int64
	// labels is nil if there are none, or none that fit.
	ids, labels []int32
	// outline is nil until the last fragment.
	outline *outline
	// trained are the stretches that the labels do not mask, in order.
	trained []stretch
	// agreement covers the sample's fragments so far.
	agreement agreement

	// turns is empty unless the sample is a conversation. content is what lies between its padding.
	turns   []chat.Turn
	content stretch
	// marksPadding says that there is an attention mask.
	marksPadding bool
}

// A stretch is the places from start up to end.
type stretch struct{ start, end int }

// trainedIn yields the trained parts of a stretch. Without labels, all of it is trained.
func (x *example) trainedIn(start, end int) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		if x.labels == nil {
			yield(stretch{start, end})
			return
		}
		first := sort.Search(len(x.trained), func(i int) bool { return x.trained[i].end > start })
		for _, s := range x.trained[first:] {
			if s.start >= end || !yield(stretch{max(s.start, start), min(s.end, end)}) {
				return
			}
		}
	}
}

func (x *example) countTrained(start, end int) (n int64) {
	for s := range x.trainedIn(start, end) {
		n += int64(s.end - s.start)
	}
	return n
}

func (x *example) isTrained(place int) bool {
	return x.labels == nil || x.labels[place] != dataset.IgnoredLabel
}

// trainedWords returns a turn's first trained stretch that has a word, from that word on.
func (x *example) trainedWords(t *chat.Template, turn chat.Turn) (words stretch, ok bool) {
	for s := range x.trainedIn(turn.Body, turn.BodyEnd) {
		for ; s.start < s.end; s.start++ {
			if t.IsWord(int64(x.ids[s.start])) {
				return s, true
			}
		}
	}
	return words, false
}

// masksWords reports whether any word of a turn is not trained.
func (x *example) masksWords(t *chat.Template, turn chat.Turn) bool {
	from := turn.Body
	for s := range x.trainedIn(turn.Body, turn.BodyEnd) {
		if chat.HasWord(t, x.ids[from:s.start]) {
			return true
		}
		from = s.end
	}
	return chat.HasWord(t, x.ids[from:turn.BodyEnd])
}

// findTrained finds the trained stretches, and calls differs with each place in them whose label is not its id.
func (x *example) findTrained(differs func(place int)) {
	const ignored = dataset.IgnoredLabel
	x.trained = x.trained[:0]
	for at := kernel.SkipEqual(x.labels, ignored); at < len(x.labels); at += kernel.SkipEqual(x.labels[at:], ignored) {
		s := stretch{at, at + kernel.SkipOutside(x.labels[at:], ignored, ignored)}
		for ; at < s.end; at++ {
			// Shifted labels differ everywhere, so each is looked at before a vector is.
			if label := x.labels[at]; label != x.ids[at] {
				differs(at)
			} else {
				at += kernel.CommonPrefix(x.labels[at+1:s.end], x.ids[at+1:])
			}
		}
		x.trained = append(x.trained, s)
	}
}

// tokenAt returns the token at a place, as an example of a fault.
func (x *example) tokenAt(place int) Example {
	position := x.offset + int64(place)
	return Example{Sample: x.sample, Position: position, End: position + 1, IDs: []int64{int64(x.ids[place])}}
}
