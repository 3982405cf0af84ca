package order

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/storage"
)

// packedFiles names the cached indexes of one packed dataset.
type packedFiles struct {
	folder                        *storage.Folder
	documents, samples, shuffling string
}

// following returns a copy of the stream that follows its cached indexes, and
// whether they differ from what the settings gave. Their names say nothing of
// the data, nor in GPT-NeoX of the split, so they may even list other sequences.
func (s *packedStream) following(b *builder, files packedFiles) (cached packedStream, differs bool, err error) {
	documents, documentsErr := openArray(files.folder, files.documents)
	samples, samplesErr := openArray(files.folder, files.samples)
	shuffling, shufflingErr := openArray(files.folder, files.shuffling)
	if err := errors.Join(documentsErr, samplesErr, shufflingErr); err != nil {
		return cached, false, err
	} else if shuffling.length == 0 || samples.length != 2*(shuffling.length+1) {
		return cached, false, fmt.Errorf("%s has %d entries for the %d samples of %s", files.samples, samples.length, shuffling.length, files.shuffling)
	}
	cached = *s
	cached.samples = shuffling.length
	if differs, err = cached.loadSequences(b, documents); err != nil {
		return cached, false, err
	}
	if err := cached.checkSamples(b.ctx, samples); err != nil {
		return cached, false, err
	}
	if err := b.reserve(float64(max(cached.samples-s.samples, 0)), 4, "cached samples"); err != nil {
		return cached, false, err
	}
	cached.shuffle, err = load[uint32](b.ctx, shuffling, cached.samples, cached.samples)
	return cached, differs || !slices.Equal(s.shuffle, cached.shuffle), err
}

// loadSequences replaces the sequences, in new memory, if the document index lists others.
func (s *packedStream) loadSequences(b *builder, documents array) (differ bool, err error) {
	errDiffer := errors.New("another list")
	if documents.length == int64(len(s.sequences)) {
		err = documents.walk(b.ctx, documents.length, func(first int64, numbers []int64) error {
			same := func(number int64, q sequence) bool { return number == int64(q.number) }
			if !slices.EqualFunc(numbers, s.sequences[first:][:len(numbers)], same) {
				return errDiffer
			}
			return nil
		})
		if !errors.Is(err, errDiffer) {
			return false, err
		}
	}
	if err := b.reserve(float64(max(documents.length-int64(len(s.sequences)), 0)), sequenceBytes, "cached sequences"); err != nil {
		return true, err
	}
	s.sequences = make([]sequence, 0, documents.length)
	defer s.measure()
	return true, documents.walk(b.ctx, documents.length, func(_ int64, numbers []int64) error {
		for _, number := range numbers {
			if number < 0 || number >= s.file.Data.Len() {
				return fmt.Errorf("%w: they list sequence %d, and it has %d", errStale, number, s.file.Data.Len())
			}
			_, length := s.file.Data.Span(number)
			s.sequences = append(s.sequences, sequence{uint32(number), uint32(length)})
		}
		return nil
	})
}

// checkSamples returns an error unless the sample index starts each sample
// where the sequences' lengths do. It has a pair for each: a place among the
// sequences, and an offset in that one.
func (s *packedStream) checkSamples(ctx context.Context, samples array) error {
	if s.samples*s.consumed >= s.total {
		return fmt.Errorf("%w: their sequences have %d tokens, too few for %d samples", errStale, s.total, s.samples)
	}
	var place, start int64
	return samples.walk(ctx, samples.length, func(first int64, pairs []int64) error {
		for i := 0; i < len(pairs); i += 2 {
			for ; place < min(pairs[i], int64(len(s.sequences))); place++ {
				start += int64(s.sequences[place].length)
			}
			if sample := (first + int64(i)) / 2; place != pairs[i] || start+pairs[i+1] != sample*s.consumed {
				return fmt.Errorf("%w: sample %d does not start where the sequences' lengths put it", errStale, sample)
			}
		}
		return nil
	})
}
