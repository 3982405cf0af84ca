package order

import "laltweb/internal/dataset"

// A stream cuts the rows of one source. What a place in it means is its own affair.
type stream interface {
	// source returns a place in the run's sources.
	source() int
	// pieces appends those of the row at a place.
	pieces(dst []Piece, at int64) []Piece
	// tokens returns how many tokens the row consumes. That leaves out a last
	// token which is only a label, and is the first of another row.
	tokens(at int64) int64
	// near returns a quick test that holds for each row with a piece of a marked sample, and for few others.
	near(marked dataset.Bitmap) func(at int64) bool
}

// A window is the shape of a row that is cut from a run of tokens.
type window struct {
	sourceIndex int
	// consumed is the sequence length, and length that plus any label at the end.
	consumed, length int64
}

func (w window) source() int        { return w.sourceIndex }
func (w window) tokens(int64) int64 { return w.consumed }

// A windowSet has a bit for each stretch of a run of tokens in which a window of interest may start.
type windowSet struct {
	window
	starts dataset.Bitmap
}

func (w window) newSet(tokens int64) windowSet {
	return windowSet{w, dataset.NewBitmap(tokens/w.consumed + 1)}
}

// addOverlapping adds the windows that overlap the tokens from start up to end.
func (s windowSet) addOverlapping(start, end int64) {
	for i := max(start-s.length+1, 0) / s.consumed; i*s.consumed < end; i++ {
		s.starts.Set(i)
	}
}

func (s windowSet) has(at int64) bool { return s.starts.Has(at / s.consumed) }

// A flatStream is a file that the trainer takes for one run of tokens. A place is a token's offset.
type flatStream struct {
	window
	index *dataset.Index
	// first is the number in the dataset of the file's first sample.
	first int64
}

// addFlat gives the run a stream for each file, and returns their numbers of tokens.
func (b *builder) addFlat(files []File, consumed, length int64) (tokens []int64) {
	counted := map[File]bool{}
	for _, file := range files {
		source, index := b.source(file), file.shard().Index
		b.add(&flatStream{window{source, consumed, length}, index, file.Data.FirstSample(file.Shard)})
		if tokens = append(tokens, index.Tokens()); !counted[file] {
			b.run.Sources[source].Held += index.Tokens()
		}
		counted[file] = true
	}
	return tokens
}

func (f *flatStream) pieces(dst []Piece, at int64) []Piece {
	sample, start := f.index.Locate(at)
	for left := f.length; left > 0; sample, start = sample+1, 0 {
		_, length := f.index.Span(sample)
		if taken := min(length-start, left); taken > 0 {
			dst, left = append(dst, Piece{f.first + sample, start, start + taken}), left-taken
		}
	}
	return dst
}

func (f *flatStream) near(marked dataset.Bitmap) func(int64) bool {
	set := f.newSet(f.index.Tokens())
	for sample := range f.index.Len() {
		if marked.Has(f.first + sample) {
			start, length := f.index.Span(sample)
			set.addOverlapping(start, start+length)
		}
	}
	return set.has
}

// A sampleStream gives each sample a row, cut to limit. A place is a sample's number.
type sampleStream struct {
	sourceIndex int
	index       *dataset.Index
	limit       int64
}

// addSamples gives the run a stream of all the samples in a file's dataset.
func (b *builder) addSamples(file File, limit int64) {
	source := b.source(file)
	b.run.Sources[source].Held = file.Data.Tokens()
	b.add(&sampleStream{source, file.Data.Index, limit})
}

func (s *sampleStream) source() int { return s.sourceIndex }

func (s *sampleStream) tokens(at int64) int64 {
	_, length := s.index.Span(at)
	return min(length, s.limit)
}

func (s *sampleStream) pieces(dst []Piece, at int64) []Piece {
	if length := s.tokens(at); length > 0 {
		dst = append(dst, Piece{at, 0, length})
	}
	return dst
}

func (s *sampleStream) near(marked dataset.Bitmap) func(int64) bool { return marked.Has }
