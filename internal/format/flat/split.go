package flat

import (
	"context"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// A splitter cuts a stream at its separators.
type splitter struct {
	column
	separator int64
	// leads is set when the separator starts a sample. Otherwise it ends one.
	leads bool
	// dropTail leaves out a last sample whose end no separator marks.
	dropTail bool
}

// split reads stretches of size tokens in parallel.
func (s splitter) split(ctx context.Context, size int64, advance func(int64)) (*dataset.Index, error) {
	runs := make([]*dataset.Index, (s.tokens+size-1)/size)
	err := pool.Parallel(ctx, len(runs), func(_, i int) (err error) {
		from, to := int64(i)*size, min(int64(i+1)*size, s.tokens)
		runs[i], err = s.splitStretch(ctx, from, to)
		advance((to - from) * s.width())
		return err
	})
	if err != nil {
		return nil, err
	}
	return dataset.Join(runs...), nil
}

// splitStretch indexes the sample that starts at each separator from one token
// up to another. It reads on past the stretch to the end of the last of them.
func (s splitter) splitStretch(ctx context.Context, from, to int64) (*dataset.Index, error) {
	var index dataset.IndexBuilder
	find, width := s.finder(s.separator), int(s.width())
	// While open, a sample of this stretch has begun at start.
	start, open := int64(0), from == 0
	err := s.blocks(ctx, from, s.tokens, func(next int64, block []byte) bool {
		end := next + int64(len(block)/width)
		for i := find(block); i >= 0; i = find(block) {
			place := next + int64(i)
			next, block = place+1, block[(i+1)*width:]
			boundary := next
			if s.leads {
				boundary = place
			}
			if open && boundary > start {
				index.Add(boundary - start)
			}
			if start, open = boundary, place < to; !open {
				return false
			}
		}
		return open || end < to
	})
	if open && start < s.tokens && !s.dropTail {
		index.Add(s.tokens - start)
	}
	return index.Finish(), err
}
