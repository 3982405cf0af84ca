package checks

import (
	"bytes"
	"context"
	"math"
	"strings"
	"unicode/utf8"

	"laltweb/internal/dataset"
)

const (
	garbled mark = "garbled"
	// misread and replaced count the samples that are garbled in each way.
	misread  figure = "misread samples"
	replaced figure = "samples with replacements"

	// longestMojibake is the bytes of a character of four bytes that was read as Windows-1252.
	longestMojibake = 2 + 3*3
	replacement     = string(utf8.RuneError)
)

var garbledText = Check{
	Code: "garbled_text", Severity: Warning,
	Advice: "Read the source as UTF-8, or repair it with a tool such as ftfy, and tokenize again. Or export with --exclude garbled_text.",
	inspect: func(p *pass) inspector {
		if p.Vocabulary == nil {
			return inspector{}
		}
		p.counter.Watch(p.tokensWhere("begins garbled text", func(id int64) bool { return canBeginGarbled(p.plainBytes(id)) }))
		g := &garbleFinder{pass: p, samples: p.marker(garbled), misread: p.figure(misread), replaced: p.figure(replaced)}
		return inspector{sighting: g.sight, block: g.weigh}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		if e.Data.Vocabulary == nil {
			return nil, CannotRun("needs --tokenizer")
		}
		f := e.marked(garbled)
		if f == nil {
			return nil, nil
		}
		var kinds []string
		if n := e.total(misread); n > 0 {
			kinds = append(kinds, `UTF-8 was read as Windows-1252, so that "é" became "Ã©", in `+number(n))
		}
		if n := e.total(replaced); n > 0 {
			kinds = append(kinds, "over 1% of the characters are U+FFFD, which a decoder leaves for bytes that it cannot read, in "+number(n))
		}
		return f.saying("%s garbled text, first %s: %s.", f.samples("has", "have"), f.first(), strings.Join(kinds, "; "))
	},
}

// A garbleFinder counts the signs of garbled text in each sample.
type garbleFinder struct {
	*pass
	samples           *marker
	misread, replaced *int64
	// suspects are the samples of the current block that have a sign, in order.
	suspects []suspect
	text     []byte
}

type suspect struct {
	sample                 int64
	mojibake, replacements signs
	// density is the sample's characters a token, once it has a replacement.
	density float64
}

// signs are the occurrences of one sign in a sample.
type signs struct {
	count int64
	// start and end are the first one's tokens.
	start, end int64
	// next orders the signs by position and byte, so that one which shows in two windows counts once.
	next int64
}

func (s *signs) add(position int64, offset, tokens int) {
	if order := position<<16 + int64(offset); order >= s.next {
		if s.count++; s.count == 1 {
			s.start, s.end = position, position+int64(tokens)
		}
		s.next = order + 1
	}
}

// sight looks for the signs that begin in one token.
func (g *garbleFinder) sight(w window, i, place int) {
	piece := g.plainBytes(int64(w.IDs[place]))
	if bytes.IndexByte(piece, leadOfLatin) < 0 && bytes.IndexByte(piece, replacement[0]) < 0 {
		return
	}
	// The text is one byte before the token, the token, and enough after it.
	g.text = append(g.text[:0], ' ')
	if place > int(w.Starts[i]) {
		if before := g.plainBytes(int64(w.IDs[place-1])); len(before) > 0 {
			g.text[0] = before[len(before)-1]
		}
	}
	for _, id := range w.IDs[place:min(int(w.Ends[i]), place+longestMojibake)] {
		next := g.plainBytes(int64(id))
		if g.text = append(g.text, next...); len(next) == 0 || len(g.text) > len(piece)+longestMojibake {
			break
		}
	}
	tokensIn := func(size int) (n int) {
		for ; size > 0; n++ {
			size -= len(g.plainBytes(int64(w.IDs[place+n])))
		}
		return n
	}
	for k := range piece {
		if size := mojibakeSize(g.text[k], g.text[k+1:]); size > 0 {
			g.suspect(w, i).mojibake.add(w.position(i, place), k, tokensIn(k+size))
		} else if bytes.HasPrefix(g.text[k+1:], []byte(replacement)) {
			s := g.suspect(w, i)
			if s.replacements.add(w.position(i, place), k, tokensIn(k+len(replacement))); s.density == 0 {
				s.density = float64(g.characters(w.Sample(i))) / float64(len(w.Sample(i)))
			}
		}
	}
}

func (g *garbleFinder) suspect(w window, i int) *suspect {
	if n, sample := len(g.suspects), w.First+int64(i); n == 0 || g.suspects[n-1].sample != sample {
		g.suspects = append(g.suspects, suspect{sample: sample})
	}
	return &g.suspects[len(g.suspects)-1]
}

func (g *garbleFinder) characters(ids []int32) (n int) {
	for _, id := range ids {
		for _, b := range g.plainBytes(int64(id)) {
			if utf8.RuneStart(b) {
				n++
			}
		}
	}
	return n
}

// weigh judges the suspects that have ended.
func (g *garbleFinder) weigh(b *dataset.Block) {
	if b.Rest > 0 {
		return
	}
	for _, s := range g.suspects {
		length := b.Offset + int64(len(b.Sample(int(s.sample-b.First))))
		if s.mojibake.count >= 2 {
			*g.misread++
			g.samples.at(s.sample, s.mojibake.start, s.mojibake.end)
		} else if characters := s.density * float64(length); float64(100*s.replacements.count) > math.Round(characters) {
			*g.replaced++
			g.samples.at(s.sample, s.replacements.start, s.replacements.end)
		}
	}
	g.suspects = g.suspects[:0]
}
