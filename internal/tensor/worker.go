package tensor

import (
	"context"
	"iter"

	"laltweb/internal/pool"
)

// inOrder runs work on jobs in parallel, and finish on each in the jobs' order,
// so that a sum does not depend on which worker was faster. A job has one of
// states to itself from the start of work to the end of finish, which may be nil.
func inOrder[State, Job any](ctx context.Context, g grain, states []State, jobs iter.Seq[Job], work func(*State, Job) error, finish func(*State)) error {
	var err error
	running := make([]chan error, len(states))
	collect := func(i int) {
		if running[i] == nil {
			return
		}
		if failure := <-running[i]; err == nil {
			err = failure
		}
		running[i] = nil
		if err == nil && finish != nil {
			finish(&states[i])
		}
	}
	next := 0
	for job := range jobs {
		collect(next)
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			break
		}
		state, done := &states[next], make(chan error, 1)
		go func() {
			task := func() error { return work(state, job) }
			if g.remote { // It mostly waits, so it needs no processor to itself.
				done <- pool.Contain(task)
			} else {
				done <- pool.Run(ctx, task)
			}
		}()
		running[next], next = done, (next+1)%len(states)
	}
	for i := range states {
		collect((next + i) % len(states))
	}
	return err
}

// A loader lends a worker the bytes of regions.
type loader struct{ decoded []byte }

// load calls use with each piece of r and its bytes, which start at the piece's origin.
func (l *loader) load(s *Selection, p part, r region, g grain, use func(piece region, data []byte)) error {
	file, size := s.tensor.File, int64(s.DType().Size())
	if s.advance != nil {
		defer s.advance(p.box.count())
	}
	if p.chunk.Decode != nil {
		l.decoded = Resize(l.decoded, int(s.size(p)))
		err := file.View(p.chunk.Offset, p.chunk.Length, func(stored []byte) error { return p.chunk.Decode(l.decoded, stored) })
		if err != nil {
			return s.failure(p, err)
		}
	}
	return s.failure(p, r.split(max(g.view/size, 1), func(piece region) error {
		start := piece.origin.src * size
		piece.origin.src = 0
		if p.chunk.Decode != nil {
			use(piece, l.decoded[start:])
			return nil
		}
		return file.View(p.chunk.Offset+start, piece.extent()*size, func(data []byte) error {
			use(piece, data)
			return nil
		})
	}))
}

// unlessChanged checks the file after reading. A change to it explains any other error.
func (s *Selection) unlessChanged(err error) error {
	if changed := s.tensor.File.Check(); changed != nil {
		return changed
	}
	return err
}
