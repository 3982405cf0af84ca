package tensor

import "slices"

// A place locates an element three ways: src in its chunk, dst in the output,
// and pos as argmin and argmax report it. All count elements.
type place struct{ src, dst, pos int64 }

func (p place) plus(n int64, step place) place {
	return place{p.src + n*step.src, p.dst + n*step.dst, p.pos + n*step.pos}
}

// A dim is one loop: count elements, each a step from the last.
type dim struct {
	count int64
	step  place
}

// A region is a nest of at least one loop, the outermost first.
type region struct {
	origin place
	dims   []dim
}

// simplified drops loops of one turn and joins those that continue each other.
func (r region) simplified() region {
	dims := r.dims[:0]
	for _, d := range r.dims {
		switch last := len(dims) - 1; {
		case d.count == 1:
		case last >= 0 && dims[last].step == (place{}).plus(d.count, d.step):
			dims[last] = dim{dims[last].count * d.count, d.step}
		default:
			dims = append(dims, d)
		}
	}
	if len(dims) == 0 {
		dims = append(dims, dim{1, place{src: 1}})
	}
	return region{r.origin, dims}
}

func (r region) inner() dim { return r.dims[len(r.dims)-1] }

// moveInside makes loop i the innermost.
func (r region) moveInside(i int) {
	d := r.dims[i]
	copy(r.dims[i:], r.dims[i+1:])
	r.dims[len(r.dims)-1] = d
}

// shortRun is the length below which a strided run of many elements costs less
// than many contiguous runs.
const shortRun = 16

// lengthenRuns swaps a short inner loop for the nearest long one.
func (r region) lengthenRuns() {
	for i, d := range slices.Backward(r.dims) {
		if d.count >= shortRun {
			r.moveInside(i)
			return
		}
	}
}

// walk calls visit with the start of each run through the depth innermost loops.
func (r region) walk(depth int, visit func(place)) {
	if len(r.dims) == depth {
		visit(r.origin)
		return
	}
	for i := range r.dims[0].count {
		region{r.origin.plus(i, r.dims[0].step), r.dims[1:]}.walk(depth, visit)
	}
}

// extent returns the elements of the chunk from the region's first to its last.
func (r region) extent() int64 {
	extent := int64(1)
	for _, d := range r.dims {
		extent += (d.count - 1) * d.step.src
	}
	return extent
}

// split visits, in the chunk's order, pieces whose extent is at most limit.
func (r region) split(limit int64, visit func(region) error) error {
	extent := r.extent()
	if extent <= limit {
		return visit(r)
	}
	var widest *dim
	for i, d := range r.dims {
		if d.count > 1 && (widest == nil || d.step.src > widest.step.src) {
			widest = &r.dims[i]
		}
	}
	whole := *widest
	defer func() { *widest = whole }()
	oneTurn := extent - (whole.count-1)*whole.step.src
	turns := max(limit-oneTurn, 0)/whole.step.src + 1
	for done := int64(0); done < whole.count; done += turns {
		widest.count = min(turns, whole.count-done)
		if err := (region{r.origin.plus(done, whole.step), r.dims}).split(limit, visit); err != nil {
			return err
		}
	}
	return nil
}
