package encode

import (
	"slices"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// A Fit counts the tokens that survive being decoded and encoded again. Under
// the tokenizer that made them nearly all do. Under another, many merge or split.
type Fit struct {
	// Tried are the ordinary tokens, and Survived those of them that came back.
	Tried, Survived int64
	// Outside are the ids that are not in the vocabulary.
	Outside int64
	// Refused are the tokens whose text the encoder failed on.
	Refused int64
}

// Add counts more tokens.
func (f *Fit) Add(more Fit) {
	*f = Fit{f.Tried + more.Tried, f.Survived + more.Survived, f.Outside + more.Outside, f.Refused + more.Refused}
}

// Share returns the share of the tried tokens that survived, or 0 if none was tried.
func (f Fit) Share() float64 { return float64(f.Survived) / float64(max(f.Tried, 1)) }

// ShareOfAll is [Fit.Share], with the outside and the refused ids counted as lost.
func (f Fit) ShareOfAll() float64 {
	return float64(f.Survived) / float64(max(f.Tried+f.Outside+f.Refused, 1))
}

const (
	// maxRun is how many tokens are tried at once. Few enough that a lost token seldom turns up elsewhere among them.
	maxRun = 512
	// minFiller is the length from which repeats of one id are taken for padding or filler, which no tokenizer made.
	minFiller = 4
)

// Fit tries the ids of one stretch of text. Special and added tokens divide it, as they did when it was encoded.
func (e *Encoder) Fit(ids []int64) (fit Fit) {
	var buffers fitBuffers
	start := 0
	for i := 0; i < len(ids); {
		id, repeats := ids[i], 1
		for i+repeats < len(ids) && ids[i+repeats] == id {
			repeats++
		}
		kind := e.vocabulary.Kind(id)
		if ordinary := (kind == vocab.Text || kind == vocab.Byte) && !e.literal[id]; !ordinary || repeats >= minFiller {
			fit.Add(e.fitRun(ids[start:i], &buffers))
			start = i + repeats
		} else if i-start >= maxRun && e.startsWord(id) || i-start >= 2*maxRun {
			fit.Add(e.fitRun(ids[start:i], &buffers))
			start = i
		}
		if (kind == vocab.Outside || kind == vocab.Unused) && id >= 0 && repeats < minFiller {
			fit.Outside += int64(repeats)
		}
		i += repeats
	}
	fit.Add(e.fitRun(ids[start:], &buffers))
	return fit
}

func (e *Encoder) startsWord(id int64) bool {
	text := e.vocabulary.Bytes(id)
	return len(text) > 1 && text[0] == ' '
}

type fitBuffers struct {
	text          []byte
	before, after []int64
}

// fitRun compares the two lists as multisets, so that one changed token does not put all later ones out of step.
func (e *Encoder) fitRun(ids []int64, b *fitBuffers) Fit {
	if ids = e.trimToWhole(ids); len(ids) == 0 {
		return Fit{}
	}
	fit := Fit{Tried: int64(len(ids))}
	b.text = e.vocabulary.AppendText(b.text[:0], ids, false)
	after, err := e.appendResumed(b.after[:0], string(b.text))
	if b.after = after; err != nil {
		return Fit{Refused: fit.Tried}
	} else if slices.Equal(ids, after) {
		return Fit{Tried: fit.Tried, Survived: fit.Tried}
	}
	b.before = append(b.before[:0], ids...)
	slices.Sort(b.before)
	slices.Sort(after)
	for before := b.before; len(before) > 0 && len(after) > 0; {
		switch {
		case before[0] < after[0]:
			before = before[1:]
		case before[0] > after[0]:
			after = after[1:]
		default:
			fit.Survived, before, after = fit.Survived+1, before[1:], after[1:]
		}
	}
	return fit
}

// trimToWhole drops the tokens at either end that hold part of a character, as a window or a length limit leaves them.
func (e *Encoder) trimToWhole(ids []int64) []int64 {
	const most = 2 * utf8.UTFMax
	for dropped := 0; dropped < most && len(ids) > 0 && !e.startsCharacter(ids[0]); dropped++ {
		ids = ids[1:]
	}
	for dropped := 0; dropped < most && len(ids) > 0 && !e.endsCharacter(ids); dropped++ {
		ids = ids[:len(ids)-1]
	}
	return ids
}

func (e *Encoder) startsCharacter(id int64) bool {
	text := e.vocabulary.Bytes(id)
	return len(text) == 0 || utf8.RuneStart(text[0])
}

func (e *Encoder) endsCharacter(ids []int64) bool {
	var buffer [64]byte
	tail := buffer[:0]
	for _, id := range ids[max(0, len(ids)-utf8.UTFMax):] {
		tail = append(tail, e.vocabulary.Bytes(id)...)
	}
	r, size := utf8.DecodeLastRune(tail)
	return r != utf8.RuneError || size != 1
}
