package search

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// An ending is a token, by its place in a block, in which count matches end.
type ending struct{ at, count int32 }

// A matcher runs a pattern over blocks, in order, for one goroutine.
type matcher interface {
	// candidates appends, in order, every place in the block where a match may
	// end. It is the only step that looks at every token, so it leaves it to
	// confirm to mind the samples' boundaries.
	candidates(dst []int32, b *dataset.Block) []int32
	// confirm appends the real endings among the candidates that lie in one
	// sample. It gets every fragment of a long sample, and carries matches across.
	confirm(dst []ending, b *dataset.Block, sample int, candidates []int32) []ending
}

// A visitor gets the endings in one sample of a block. There is at least one,
// except in a fragment. It returns false when it has seen enough.
type visitor func(b *dataset.Block, sample int, endings []ending) bool

// A finder is one goroutine's means of searching parts.
type finder struct {
	scanner    dataset.Scanner
	matcher    matcher
	candidates []int32
	endings    []ending
	followers  *followers
}

func (s *Search) newFinders(progress *dataset.Progress) []finder {
	finders := make([]finder, pool.Workers())
	for i := range finders {
		finders[i].scanner = dataset.Scanner{Progress: progress, BlockTokens: s.blockTokens}
		finders[i].matcher = s.pattern.newMatcher()
	}
	return finders
}

var errEnough = errors.New("the visitor has seen enough")

func (f *finder) find(ctx context.Context, part dataset.Part, visit visitor) error {
	err := f.scanner.Scan(ctx, part, func(b *dataset.Block) error { return f.findInBlock(b, visit) })
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func (f *finder) findInBlock(b *dataset.Block, visit visitor) error {
	f.candidates = f.matcher.candidates(f.candidates[:0], b)
	rest, fragment := f.candidates, b.Offset > 0 || b.Rest > 0
	for sample, end := range b.Ends {
		if !fragment {
			if len(rest) == 0 {
				break
			}
			if rest[0] >= end {
				continue
			}
		}
		rest = rest[countBelow(rest, b.Starts[sample]):]
		n := countBelow(rest, end)
		f.endings = f.matcher.confirm(f.endings[:0], b, sample, rest[:n])
		if rest = rest[n:]; (fragment || len(f.endings) > 0) && !visit(b, sample, f.endings) {
			return errEnough
		}
	}
	return nil
}

// countBelow returns how many of the ascending places come before limit.
func countBelow(places []int32, limit int32) (n int) {
	const stride = 16
	for n+stride <= len(places) && places[n+stride-1] < limit {
		n += stride
	}
	for n < len(places) && places[n] < limit {
		n++
	}
	return n
}

// appendMarked appends first+i for each bit i that is set in marks.
func appendMarked(dst []int32, marks []uint64, first int32) []int32 {
	n := len(dst)
	dst = slices.Grow(dst, 64*len(marks))[:n+64*len(marks)]
	for w := 0; w < len(marks); w++ {
		if w%4 == 0 && w+4 <= len(marks) && marks[w]|marks[w+1]|marks[w+2]|marks[w+3] == 0 {
			w += 3
			continue
		}
		word, base := marks[w], first+int32(64*w)
		// Writing a few too many places costs less than mispredicting how many there are.
		out, count := (*[64]int32)(dst[n:]), bits.OnesCount64(word)
		out[0], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
		out[1], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
		for i := 2; word != 0; i += 2 {
			out[i], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
			out[i+1], word = base+int32(bits.TrailingZeros64(word)), word&(word-1)
		}
		n += count
	}
	return dst[:n]
}
