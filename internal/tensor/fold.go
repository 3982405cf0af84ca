package tensor

import (
	"context"
	"slices"
)

// MaxValues bounds the values in one answer.
const MaxValues = 1 << 24

// Folded is the outcome of folds.
type Folded struct {
	// Results has the values of each fold in row-major order. One that does not
	// exist, such as the mean of no elements, is left out.
	Results map[Op]Values
	// BytesRead is as in a [Preview].
	BytesRead int64
}

// Size returns the bytes held.
func (f Folded) Size() (size int64) {
	for _, values := range f.Results {
		size += values.Size()
	}
	return size
}

// Fold reduces the whole selection by each of ops, in one parallel pass.
func (s *Selection) Fold(ctx context.Context, ops []Op) (Folded, error) {
	return s.fold(ctx, ops, allAxes, 1)
}

// FoldAlong is [Selection.Fold] along one axis, which counts from the end if negative.
func (s *Selection) FoldAlong(ctx context.Context, ops []Op, axis int) (Folded, error) {
	cells, err := s.CountAlong(axis, len(ops))
	if err != nil {
		return Folded{}, err
	}
	return s.fold(ctx, ops, func(a int) bool { return a == axis || a == axis+len(s.shape) }, cells)
}

// CountAlong returns the number of values in each of some folds along an axis,
// or a [RequestError] if there is no such axis or they are too many.
func (s *Selection) CountAlong(axis, folds int) (int64, error) {
	rank := len(s.shape)
	if axis < -rank || axis >= rank {
		return 0, badRequest("axis %d is out of range: the selection has %d axes", axis, rank)
	}
	i := (axis + rank) % rank
	cells := product(s.shape[:i]) * product(s.shape[i+1:])
	if cells > MaxValues/int64(max(folds, 1)) {
		return 0, badRequest("axis %d leaves %d values for each of %d folds, over the limit of %d in all; narrow select or op", axis, cells, folds, MaxValues)
	}
	return cells, nil
}

// A fold sends each element to a cell, one for each value of a result. Every
// job folds its elements into cells of its own, which are then merged.
type fold struct {
	*Selection
	ops            []Op
	grain          grain
	cell, position mapping
	// single is set when there is one cell.
	single bool
}

func (s *Selection) fold(ctx context.Context, ops []Op, reduced func(axis int) bool, cells int64) (Folded, error) {
	c, err := s.checkChunks(s.whole())
	if err != nil {
		return Folded{}, err
	}
	out := Folded{Results: map[Op]Values{}, BytesRead: c.stored}
	f := &fold{Selection: s, ops: ops, grain: s.grainFor(c), single: cells == 1, position: s.rowMajor(reduced)}
	f.cell = s.rowMajor(func(axis int) bool { return !reduced(axis) })
	if f.single && !anyOf(ops, ArgMin, ArgMax) {
		f.position = s.rowMajor(noAxes) // Order no longer matters, so more loops join.
	}
	totals := newAccumulators(s.DType(), ops)
	for _, total := range totals {
		total.reset(int(cells))
	}
	if err := s.unlessChanged(f.run(ctx, totals)); err != nil {
		return out, err
	}
	depth := s.Count() / max(cells, 1)
	for _, total := range totals {
		for _, op := range ops {
			if values, ok := total.result(op, depth); ok && (depth > 0 || op.hasIdentity()) {
				out.Results[op] = values
			}
		}
	}
	return out, nil
}

func (f *fold) run(ctx context.Context, totals []accumulator) error {
	var merged int64
	jobs := f.jobs([]box{f.whole()}, f.grain, f.cell)
	return inOrder(ctx, f.grain, make([]foldWorker, f.grain.slots), jobs, f.work, func(w *foldWorker) {
		run := w.cells.inner()
		m := merge{count: run.count, stride: run.step.dst, added: w.depth, seen: f.seenBefore(w.start, f.position.origin, merged)}
		w.cells.walk(1, func(p place) {
			m.from, m.to = p.src, p.dst
			for i, total := range totals {
				total.merge(w.partials[i], m)
			}
		})
		merged += w.depth
	})
}

// seenBefore returns how many elements a cell has had before the one at
// position. Along an axis they come in order, from origin on; a single cell has
// had all that are done.
func (f *fold) seenBefore(position, origin, done int64) int64 {
	if f.single {
		return done
	}
	return abs(position - origin)
}

// A foldWorker holds one job's partial results.
type foldWorker struct {
	loader
	block    block
	partials []accumulator
	// cells takes the job's cells (src) to the fold's (dst).
	cells region
	// start is the position of the job's first element, and depth its elements in each cell.
	start, depth int64
}

func (f *fold) work(w *foldWorker, p part) error {
	r := f.region(p, f.cell, f.position)
	r.lengthenRuns()
	cells := w.localize(&r)
	w.start, w.depth = r.origin.pos, p.box.count()/cells
	if w.partials == nil {
		w.partials = newAccumulators(f.DType(), f.ops)
	}
	for _, partial := range w.partials {
		partial.reset(int(cells))
	}
	var done int64
	b := &w.block
	return w.load(f.Selection, p, r, f.grain, func(piece region, data []byte) {
		run := piece.inner()
		piece.walk(1, func(start place) {
			for i := int64(0); i < run.count; i += blockLength {
				at, n := start.plus(i, run.step), min(blockLength, run.count-i)
				b.fill(f.tensor, data, at.src, run.step.src, n)
				b.cell, b.position, b.step, b.seen = at.dst, at.pos, run.step.pos, f.seenBefore(at.pos, w.start, done)
				for _, partial := range w.partials {
					if run.step.dst == 0 {
						partial.along(b)
					} else {
						partial.across(b)
					}
				}
				done += n
			}
		})
	})
}

// localize renumbers r's cells from 0 in the order of its loops, so that a run
// goes to one cell or to consecutive ones. It returns how many there are.
func (w *foldWorker) localize(r *region) int64 {
	cells := int64(1)
	var back []dim
	for i, d := range slices.Backward(r.dims) {
		if d.step.dst != 0 {
			back = append(back, dim{d.count, place{src: cells, dst: d.step.dst}})
			r.dims[i].step.dst = cells
			cells *= d.count
		}
	}
	slices.Reverse(back)
	w.cells = region{place{dst: r.origin.dst}, back}.simplified()
	r.origin.dst = 0
	return cells
}
