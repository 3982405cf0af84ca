package export

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// A field is a member of a sample's JSON that grows with its tokens, and so is written a window at a time for a long one.
type field struct {
	opening, separator, closing string
	extras                      dataset.Extras
	// Either values returns a window's numbers, or decode adds what its ids spell.
	values func(*dataset.Sample) []int64
	decode func(e *Encoder, v *vocab.Vocabulary, ids []int64, atStart bool)
}

var (
	tokensField = field{opening: `"tokens":[`, separator: ",", closing: "]", values: func(s *dataset.Sample) []int64 { return s.Tokens }}
	textField   = field{opening: `,"text":"`, closing: `"`, decode: (*Encoder).addText}
	spansField  = field{opening: `,"spans":[`, separator: ",", closing: "]", decode: (*Encoder).addSpans}
	labelsField = field{opening: `,"labels":[`, separator: ",", closing: "]", extras: dataset.Extras{Labels: true}, values: labelsOf}

	attentionField = field{opening: `,"attention_mask":[`, separator: ",", closing: "]", extras: dataset.Extras{Attention: true}, values: attentionOf}
)

// labelsOf returns a sample's labels. In a shard without any, every token is trained on.
func labelsOf(s *dataset.Sample) []int64 {
	if s.Labels == nil {
		return s.Tokens
	}
	return s.Labels
}

// attentionOf returns a sample's attention mask. In a shard without one, no token is padding.
func attentionOf(s *dataset.Sample) []int64 {
	if s.Attention == nil {
		return slices.Repeat([]int64{1}, len(s.Tokens))
	}
	return s.Attention
}

func (e *Encoder) field(f *field, d *dataset.Dataset, s *dataset.Sample) {
	e.Raw(f.opening)
	atStart := true
	if f.decode != nil && s.Start > 0 {
		var err error
		atStart, err = opensText(d, s)
		e.err = cmp.Or(e.err, err)
	}
	if e.windows == nil {
		e.window(f, d, s, s.Tokens, atStart)
	} else if e.err == nil {
		err := e.eachWindow(f, d, atStart)
		e.err = cmp.Or(e.err, err)
	}
	e.Raw(f.closing)
}

func (e *Encoder) window(f *field, d *dataset.Dataset, s *dataset.Sample, ids []int64, atStart bool) {
	if f.decode != nil {
		f.decode(e, d.Vocabulary, ids, atStart)
	} else {
		e.numbers(f.values(s), f == &tokensField && s.Shard.DType == tensor.Uint64)
	}
}

// eachWindow adds a field of a long sample. It cuts text between characters, and minds the dummy space.
func (e *Encoder) eachWindow(f *field, d *dataset.Dataset, atStart bool) error {
	return e.windows.each(f.extras, func(window *dataset.Sample, last bool) (int, error) {
		ids := window.Tokens
		if f.decode != nil && !last {
			if ids = ids[:lastBoundary(d.Vocabulary, ids)]; len(ids) == 0 {
				return 0, fmt.Errorf("sample %d cannot be written as text: %d tokens in a row end inside a character", window.Index, len(window.Tokens))
			}
		}
		if window.Start > e.windows.sample.Start {
			e.Raw(f.separator)
		}
		e.window(f, d, window, ids, atStart)
		atStart = atStart && f.decode != nil && !hasOrdinary(d.Vocabulary, ids)
		return len(ids), e.Flush()
	})
}

func (e *Encoder) addText(v *vocab.Vocabulary, ids []int64, atStart bool) {
	e.text = v.AppendText(e.text[:0], ids, atStart)
	e.buf = appendEscaped(e.buf, e.text)
}

func (e *Encoder) addSpans(v *vocab.Vocabulary, ids []int64, atStart bool) {
	opening := `{"n":`
	for span := range v.Spans(ids, atStart) {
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

func hasOrdinary(v *vocab.Vocabulary, ids []int64) bool {
	return slices.ContainsFunc(ids, func(id int64) bool { return v.Kind(id).Ordinary() })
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
		if err := cmp.Or(reader.Read(earlier, dataset.Extras{}), reader.Check()); err != nil || hasOrdinary(d.Vocabulary, earlier[0].Tokens) {
			return false, err
		}
	}
	return true, nil
}

// lastBoundary returns a late place in ids that no character spans, whatever follows them, or 0.
func lastBoundary(v *vocab.Vocabulary, ids []int64) (boundary int) {
	for i := len(ids) - 1; i > 0; i-- {
		if token := v.Bytes(ids[i]); len(token) > 0 && utf8.RuneStart(token[0]) {
			return i
		}
	}
	for span := range v.Spans(ids, false) {
		if boundary+span.N > len(ids)-(utf8.UTFMax-1) {
			break
		}
		boundary += span.N
	}
	return boundary
}
