package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// Include says what a sample's JSON has besides its ids.
type Include struct{ Text, Spans, Labels, Source bool }

// ParseInclude reads the names of those fields.
func ParseInclude(names []string) (include Include, err error) {
	for _, name := range names {
		switch strings.ToLower(name) {
		case "text":
			include.Text = true
		case "spans":
			include.Spans = true
		case "labels":
			include.Labels = true
		case "source":
			include.Source = true
		default:
			return include, fmt.Errorf("include has %q, but takes only text, spans, labels and source", name)
		}
	}
	return include, nil
}

// Check returns an error if the dataset cannot supply the fields.
func (include Include) Check(d *dataset.Dataset) error {
	if (include.Text || include.Spans) && d.Vocabulary == nil {
		return errors.New("text and spans need a tokenizer, and none was found; leave them out of include, or start laltweb with --tokenizer")
	}
	return nil
}

// Sample adds a sample that has been read, as an object.
func (e *Encoder) Sample(d *dataset.Dataset, s *dataset.Sample, include Include) {
	atStart := true
	if s.Start > 0 && (include.Text || include.Spans) {
		var err error
		atStart, err = opensText(d, s)
		e.err = cmp.Or(e.err, err)
	}
	e.head(s)
	e.Raw(`,"tokens":`)
	e.IDs(s.Tokens, s.Shard.DType == tensor.Uint64)
	if include.Text {
		e.Raw(`,"text":`)
		e.text = d.Vocabulary.AppendText(e.text[:0], s.Tokens, atStart)
		e.quote(e.text)
	}
	if include.Spans {
		e.Raw(`,"spans":[`)
		e.spans(d, s.Tokens, atStart)
		e.Raw("]")
	}
	if include.Labels {
		e.Raw(`,"labels":`)
		if s.Labels == nil {
			e.Raw("null")
		} else {
			e.IDs(s.Labels, false)
		}
	}
	if include.Source {
		e.source(s)
	}
	e.Raw("}")
	e.spill()
}

func (e *Encoder) head(s *dataset.Sample) {
	e.Raw(`{"index":`)
	e.Int(s.Index)
	e.Raw(`,"length":`)
	e.Int(s.Length)
	e.Raw(`,"start":`)
	e.Int(s.Start)
	e.Raw(`,"truncated":`)
	e.Raw(strconv.FormatBool(s.Truncated()))
}

// spans adds the members of a list.
func (e *Encoder) spans(d *dataset.Dataset, ids []int64, atStart bool) {
	opening := `{"n":`
	for span := range d.Vocabulary.Spans(ids, atStart) {
		e.Raw(opening)
		e.Int(int64(span.N))
		e.Raw(`,"text":`)
		e.quote(span.Text)
		e.Raw(`,"kind":"`)
		e.Raw(span.Kind)
		e.Raw(`"}`)
		e.spill()
		opening = `,{"n":`
	}
}

func (e *Encoder) source(s *dataset.Sample) {
	e.Raw(`,"source":{"shard":`)
	e.String(s.Shard.Path)
	e.Raw(`,"index":`)
	e.Int(s.Local)
	e.Raw(`,"offset":`)
	if s.Offset() < 0 {
		e.Raw("null")
	} else {
		e.Int(s.Offset())
	}
	if s.Shard.DocumentID != nil {
		id, err := s.Shard.DocumentID(s.Local)
		e.err = cmp.Or(e.err, err)
		e.Raw(`,"id":`)
		e.String(id)
	}
	e.Raw("}")
}

// opensText reports whether no ordinary token comes before the stretch, which
// then holds the one that may carry the tokenizer's dummy space.
func opensText(d *dataset.Dataset, s *dataset.Sample) (bool, error) {
	if !d.Vocabulary.DummySpace() {
		return false, nil
	}
	var reader dataset.Reader
	for start, step := int64(0), int64(16); start < s.Start; start, step = start+step, min(16*step, 1<<20) {
		earlier := []dataset.Sample{d.Find(s.Index, start, min(step, s.Start-start))}
		if err := cmp.Or(reader.Read(earlier, dataset.Extras{}), reader.Check()); err != nil {
			return false, err
		}
		if slices.ContainsFunc(earlier[0].Tokens, func(id int64) bool { return d.Vocabulary.Kind(id).Ordinary() }) {
			return false, nil
		}
	}
	return true, nil
}
