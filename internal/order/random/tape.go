package random

import (
	"context"
	"unsafe"
)

// checkpointDraws is the distance between the states that a tape keeps.
const checkpointDraws = 512 * stateWords

// A Tape gives random access to a stretch of a generator's draws, by keeping
// its state at intervals. It is safe for concurrent use.
type Tape struct{ checkpoints []MT }

// TapeSize returns the bytes that a tape of n draws takes.
func TapeSize(n int64) int64 { return (n/checkpointDraws + 1) * int64(unsafe.Sizeof(MT{})) }

// Record returns the tape of the n draws that follow the first skipped ones of a seed.
func Record(ctx context.Context, seed uint64, skipped, n int64) (*Tape, error) {
	g := NewMT(seed)
	for ; skipped > 0 && ctx.Err() == nil; skipped -= checkpointDraws {
		g.Skip(min(skipped, checkpointDraws))
	}
	tape := &Tape{checkpoints: make([]MT, n/checkpointDraws+1)}
	for i := 0; i < len(tape.checkpoints) && ctx.Err() == nil; i++ {
		tape.checkpoints[i] = *g
		g.Skip(checkpointDraws)
	}
	return tape, ctx.Err()
}

// A Cursor reads one tape, fastest in order. The zero value is ready to use.
type Cursor struct {
	generator MT
	// passed is the number of the tape's draws that the generator has made, or 0 if it is not set.
	passed int64
}

// Read fills draws from a position of the tape on.
func (c *Cursor) Read(tape *Tape, position int64, draws []uint32) {
	if start := position / checkpointDraws * checkpointDraws; c.passed <= start || c.passed > position {
		c.generator, c.passed = tape.checkpoints[position/checkpointDraws], start
	}
	c.generator.Skip(position - c.passed)
	c.generator.Fill(draws)
	c.passed = position + int64(len(draws))
}
