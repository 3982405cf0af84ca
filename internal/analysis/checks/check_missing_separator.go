package checks

import (
	"context"
	"fmt"
	"math/bits"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/vocab"
)

const (
	lacksBOS    mark = "lacks BOS"
	lacksEOS    mark = "lacks EOS"
	lacksEither mark = "lacks either"
	lacksBoth   mark = "lacks both"
	// wholeDocuments counts the samples that should have a separator: all but the empty and the cut.
	wholeDocuments figure = "whole documents"
)

var missingSeparator = Check{
	Code: "missing_separator", Severity: Warning, Advice: "Add EOS after truncating, and write all shards with the same settings.",
	inspect: inspectSeparators, judge: judgeSeparators,
}

// A separatorFinder marks the documents that lack BOS or EOS.
type separatorFinder struct {
	noBOS, noEOS, either, both *marker
	documents                  *int64
}

func inspectSeparators(p *pass) inspector {
	f := &separatorFinder{p.marker(lacksBOS), p.marker(lacksEOS), p.marker(lacksEither), p.marker(lacksBoth), p.figure(wholeDocuments)}
	return inspector{outlines: f.markOutlines, ordinary: f.markOrdinary}
}

func (f *separatorFinder) markOutlines(outlines []outline) {
	for i := range outlines {
		if o := &outlines[i]; !o.isCut && o.hasContent {
			f.mark(o.sample, 1, bitOf(!o.hasBOS), bitOf(!o.hasEOS), func(int64) (start, end int64) { return o.start, o.end })
		}
	}
}

func (f *separatorFinder) markOrdinary(o *ordinary) {
	content := func(sample int64) (start, end int64) { return 0, int64(len(o.Sample(int(sample - o.First)))) }
	for i := range o.unusual {
		samples := o.word(i)
		f.mark(o.First+64*int64(i), samples, samples&^o.withBOS[i], samples&^o.withEOS[i], content)
	}
}

// mark takes words whose bit i stands for sample first+i.
func (f *separatorFinder) mark(first int64, documents, noBOS, noEOS uint64, content func(sample int64) (start, end int64)) {
	firstToken := func(sample int64) int64 { start, _ := content(sample); return start }
	lastToken := func(sample int64) int64 { _, end := content(sample); return end - 1 }
	*f.documents += int64(bits.OnesCount64(documents))
	f.noBOS.atEach(first, noBOS, firstToken)
	f.noEOS.atEach(first, noEOS, lastToken)
	f.either.atEach(first, noBOS, firstToken)
	f.either.atEach(first, noEOS&^noBOS, lastToken)
	f.both.atEach(first, noBOS&noEOS, lastToken)
}

func bitOf(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// A convention is how a dataset uses one separator.
type convention struct {
	lacks mark
	// usual says that most documents have the separator, and somewhere that most of some shard's do.
	usual, somewhere bool
}

func (e *Evidence) conventionOf(lacks mark) convention {
	c := convention{lacks: lacks, usual: e.total(wholeDocuments) > 2*e.count(lacks)}
	for i := range e.shards {
		c.somewhere = c.somewhere || e.shards[i].Figures[wholeDocuments] > 2*e.shards[i].Marks[lacks].Count
	}
	return c
}

// neverIn reports whether a shard never has the separator though another mostly does.
func (c convention) neverIn(s *summary) bool {
	documents := s.Figures[wholeDocuments]
	return c.somewhere && documents > 0 && s.Marks[c.lacks].Count == documents
}

// expectedIn reports whether a shard's documents are at fault if they lack the separator.
func (c convention) expectedIn(s *summary) bool { return c.usual || c.neverIn(s) }

func judgeSeparators(_ context.Context, e *Evidence) (*Finding, error) {
	if err := e.needDocuments(); err != nil {
		return nil, err
	}
	if e.Data.BOS == vocab.None && e.Data.EOS == vocab.None {
		return nil, CannotRun("needs a BOS or EOS id: --tokenizer, --bos or --eos")
	}
	if e.IsStream() {
		e.assume("%s", analysis.StreamNote)
		return nil, nil
	}
	bos, eos := e.conventionOf(lacksBOS), e.conventionOf(lacksEOS)
	f := e.markedBy(func(shard int) mark {
		switch s := &e.shards[shard]; {
		case bos.expectedIn(s) && eos.expectedIn(s):
			return lacksEither
		case bos.expectedIn(s):
			return lacksBOS
		case eos.expectedIn(s):
			return lacksEOS
		}
		return lacksBoth
	})
	if f == nil {
		return nil, nil
	}
	var lacked, odd []string
	for _, side := range []struct {
		convention
		name, verb string
		id         int64
	}{{bos, "BOS", "start with", e.Data.BOS}, {eos, "EOS", "end in", e.Data.EOS}} {
		var lacking int64
		var shards []string
		for i := range e.shards {
			if s := &e.shards[i]; side.expectedIn(s) {
				lacking += s.Marks[side.lacks].Count
				if side.neverIn(s) {
					shards = append(shards, e.Data.Shards[i].Path)
				}
			}
		}
		if lacking > 0 {
			lacked = append(lacked, fmt.Sprintf("the %s (%d) that others %s", side.name, side.id, side.verb))
		}
		if shards != nil {
			odd = append(odd, fmt.Sprintf("no document of %s has %s", listed(shards, ", "), side.name))
		}
	}
	switch {
	case lacked == nil:
		return f.saying("%s neither BOS nor EOS, first %s. Once packed, such documents run into one another: the writer was probably not asked to add a separator.",
			e.subject(f, "has", "have"), f.first())
	case odd != nil:
		return f.saying("%s %s, first %s: %s. The shards were probably written with different settings.",
			e.subject(f, "lacks", "lack"), strings.Join(lacked, " or "), f.first(), strings.Join(odd, ", and "))
	}
	return f.saying("%s %s, first %s. Truncation probably cut it off, or a source was prepared without it.",
		e.subject(f, "lacks", "lack"), strings.Join(lacked, " or "), f.first())
}
