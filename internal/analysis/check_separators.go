package analysis

import (
	"context"
	"fmt"
	"strings"

	"laltweb/internal/vocab"
)

// A convention is how a dataset uses one separator.
type convention struct {
	lacks mark
	// usual says that most documents have the separator, and somewhere that most of some shard's do.
	usual, somewhere bool
}

func (e *Evidence) conventionOf(lacks mark) convention {
	c := convention{lacks: lacks}
	lead := func(s *summary) int64 { return s.Delimitable - 2*s.Marks[lacks].Count } // those with it less those without
	for i := range e.shards {
		c.somewhere = c.somewhere || lead(&e.shards[i]) > 0
	}
	c.usual = e.sum(lead) > 0
	return c
}

// neverIn reports whether a shard never has the separator though another mostly does.
func (c convention) neverIn(s *summary) bool {
	return c.somewhere && s.Delimitable > 0 && s.Marks[c.lacks].Count == s.Delimitable
}

// expectedIn reports whether a shard's documents are at fault if they lack the separator.
func (c convention) expectedIn(s *summary) bool { return c.usual || c.neverIn(s) }

func missingSeparator(_ context.Context, e *Evidence) (*Finding, error) {
	if err := e.needDocuments(); err != nil {
		return nil, err
	}
	if e.dataset.BOS == vocab.None && e.dataset.EOS == vocab.None {
		return nil, cannotRun("needs a BOS or EOS id: --tokenizer, --bos or --eos")
	}
	bos, eos := e.conventionOf(lacksBOS), e.conventionOf(lacksEOS)
	faulty := func(s *summary) mark {
		switch {
		case bos.expectedIn(s) && eos.expectedIn(s):
			return lacksEither
		case bos.expectedIn(s):
			return lacksBOS
		case eos.expectedIn(s):
			return lacksEOS
		}
		return lacksBoth
	}
	f := e.markedBy(faulty)
	if f == nil {
		return nil, nil
	}
	var lacked, odd []string
	for _, side := range []struct {
		convention
		name, verb string
		id         int64
	}{{bos, "BOS", "start with", e.dataset.BOS}, {eos, "EOS", "end in", e.dataset.EOS}} {
		var lacking int64
		var shards []string
		for i := range e.shards {
			if s := &e.shards[i]; side.expectedIn(s) {
				lacking += s.Marks[side.lacks].Count
				if side.neverIn(s) {
					shards = append(shards, e.dataset.Shards[i].Path)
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
			f.samples("has", "have"), f.first())
	case odd != nil:
		return f.saying("%s %s, first %s: %s. The shards were probably written with different settings.",
			f.samples("lacks", "lack"), strings.Join(lacked, " or "), f.first(), strings.Join(odd, ", and "))
	}
	return f.saying("%s %s, first %s. Truncation probably cut it off, or a source was prepared without it.",
		f.samples("lacks", "lack"), strings.Join(lacked, " or "), f.first())
}
