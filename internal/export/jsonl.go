package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
	"laltweb/internal/vocab"
)

// encodeLines adds a line for each selected sample of a block.
func (s *slot) encodeLines(f File, b *dataset.Block) error {
	s.ids = tensor.Resize(s.ids, len(b.IDs))
	kernel.Convert(s.ids, b.IDs)
	s.samples = s.samples[:0]
	for i := range b.Len() {
		if index := s.base + b.First + int64(i); f.has(index) {
			sample := f.Data.Find(index, 0, math.MaxInt64)
			sample.Tokens = s.ids[b.Starts[i]:b.Ends[i]]
			s.samples = append(s.samples, sample)
		}
	}
	// A block has its values as int32, and these must be as stored.
	if b.Wide() || f.Include.Labels && s.Shard.Labels.Source != nil {
		if err := s.reader.Read(s.samples, dataset.Extras{Labels: f.Include.Labels}); err != nil {
			return err
		}
	}
	s.json.Reset(s)
	for i := range s.samples {
		s.json.Sample(f.Data, &s.samples[i], f.Include)
		s.json.Raw("\n")
	}
	return s.json.Flush()
}

// writeJSON writes the line that [Encoder.Sample] would.
func (l longSample) writeJSON(ctx context.Context, out io.Writer, include Include) error {
	e, sample, v := &Encoder{out: out}, l.whole(), l.data.Vocabulary
	// field writes windows between opening and closing.
	field := func(opening, separator, closing string, extras dataset.Extras, use func(*dataset.Sample) int) {
		e.Raw(opening)
		if e.err != nil {
			return
		}
		err := l.each(ctx, extras, func(window *dataset.Sample) (int, error) {
			if window.Start > 0 {
				e.Raw(separator)
			}
			n := use(window)
			if n == 0 {
				return 0, fmt.Errorf("sample %d cannot be written as text: %d tokens in a row end inside a character", l.index, l.window)
			}
			return n, e.Flush()
		})
		e.err = cmp.Or(e.err, err)
		e.Raw(closing)
	}
	numbers := func(values []int64, unsigned bool) int {
		e.buf = appendIDs(e.buf, values, unsigned)
		e.buf = e.buf[:len(e.buf)-len(",")]
		return len(values)
	}
	// decoding cuts windows between characters, and minds the dummy space.
	decoding := func(use func(ids []int64, atStart bool)) func(*dataset.Sample) int {
		atStart := true
		return func(window *dataset.Sample) int {
			ids := window.Tokens
			if window.Truncated() {
				ids = ids[:lastBoundary(v, ids)]
			}
			use(ids, atStart)
			atStart = atStart && !slices.ContainsFunc(ids, func(id int64) bool { return v.Kind(id).Ordinary() })
			return len(ids)
		}
	}

	e.head(&sample)
	field(`,"tokens":[`, ",", "]", dataset.Extras{}, func(w *dataset.Sample) int { return numbers(w.Tokens, w.Shard.DType == tensor.Uint64) })
	if include.Text {
		field(`,"text":"`, "", `"`, dataset.Extras{}, decoding(func(ids []int64, atStart bool) {
			e.text = v.AppendText(e.text[:0], ids, atStart)
			e.buf = appendEscaped(e.buf, e.text)
		}))
	}
	if include.Spans {
		field(`,"spans":[`, ",", "]", dataset.Extras{}, decoding(func(ids []int64, atStart bool) { e.spans(l.data, ids, atStart) }))
	}
	if include.Labels && sample.Shard.Labels.Source == nil {
		e.Raw(`,"labels":null`)
	} else if include.Labels {
		field(`,"labels":[`, ",", "]", dataset.Extras{Labels: true}, func(w *dataset.Sample) int { return numbers(w.Labels, false) })
	}
	if include.Source {
		e.source(&sample)
	}
	e.Raw("}\n")
	return e.Flush()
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
