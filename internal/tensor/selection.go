package tensor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A RequestError is a fault in what was asked for, as opposed to one in the file.
type RequestError string

func (e RequestError) Error() string { return string(e) }

func badRequest(format string, args ...any) error { return RequestError(fmt.Sprintf(format, args...)) }

// A Selection is a strided view of a tensor.
type Selection struct {
	tensor *Tensor
	shape  []int64
	// spans has one entry for each of the tensor's axes, the slowest in the file first.
	spans []span
	// advance may be nil.
	advance func(elements int64)
	// grain is set by tests, to cut small tensors as finely as large ones.
	grain *grain
}

// A span is what is selected on one axis of the tensor. It always ascends, so
// that the file is read forwards.
type span struct {
	start, step, count int64
	// backward is set when the selection lists these elements last to first.
	backward bool
	// axis is the selection's axis, or noAxis where an integer index removed it.
	axis int
	// length and chunk are the extents of the tensor and of its chunks.
	length, chunk int64
}

const noAxis = -1

// Select applies numpy's basic slicing, such as "0:100:2,-1" or "...,None,::-1",
// and then reverses the axes if transpose is set.
func (t *Tensor) Select(expression string, transpose bool) (*Selection, error) {
	if err := t.check(); err != nil {
		return nil, t.named(err)
	}
	terms, err := splitTerms(expression, len(t.Shape))
	if err != nil {
		return nil, err
	}
	s := &Selection{tensor: t, shape: []int64{}}
	for _, term := range terms {
		if term == newAxis {
			s.shape = append(s.shape, 1)
			continue
		}
		axis := len(s.spans)
		sp, err := parseTerm(term, t.Shape[axis])
		if err != nil {
			return nil, badRequest("select: axis %d has length %d: %v", axis, t.Shape[axis], err)
		}
		sp.axis, sp.length, sp.chunk = noAxis, t.Shape[axis], t.Shape[axis]
		if t.ChunkShape != nil {
			sp.chunk = t.ChunkShape[axis]
		}
		if strings.Contains(term, ":") {
			sp.axis, s.shape = len(s.shape), append(s.shape, sp.count)
		}
		s.spans = append(s.spans, sp)
	}
	if len(s.shape) > maxRank {
		return nil, badRequest("select: %d axes are over the limit of %d", len(s.shape), maxRank)
	}
	if transpose {
		s.reverseAxes()
	}
	if t.ColumnMajor {
		slices.Reverse(s.spans)
	}
	return s, nil
}

func (s *Selection) reverseAxes() {
	slices.Reverse(s.shape)
	for i, sp := range s.spans {
		if sp.axis != noAxis {
			s.spans[i].axis = len(s.shape) - 1 - sp.axis
		}
	}
}

// Reporting returns the same selection, whose reads and folds tell advance of
// the elements that they have dealt with. Any goroutine may call it.
func (s *Selection) Reporting(advance func(elements int64)) *Selection {
	reporting := *s
	reporting.advance = advance
	return &reporting
}

// Shape returns the lengths of the selection's axes.
func (s *Selection) Shape() []int64 { return s.shape }

// Count returns the number of elements selected.
func (s *Selection) Count() int64 { return product(s.shape) }

// DType returns the type of the elements.
func (s *Selection) DType() DType { return s.tensor.DType }

const (
	ellipsis = "..."
	newAxis  = "None"
)

// splitTerms returns one term for each axis, with any new axes among them.
func splitTerms(expression string, rank int) ([]string, error) {
	var terms []string
	if expression = strings.Trim(expression, " []()"); expression != "" {
		terms = strings.Split(strings.TrimSuffix(expression, ","), ",")
	}
	gap, indexed := len(terms), 0
	for i := range terms {
		switch terms[i] = strings.TrimSpace(terms[i]); {
		case terms[i] == ellipsis && gap < len(terms):
			return nil, badRequest("select: %q may appear only once", ellipsis)
		case terms[i] == ellipsis:
			gap = i
		case terms[i] != newAxis:
			indexed++
		}
	}
	if indexed > rank {
		return nil, badRequest("select: there is no axis %d: the tensor has %d axes, and %d were indexed", rank, rank, indexed)
	}
	return slices.Replace(terms, gap, min(gap+1, len(terms)), slices.Repeat([]string{":"}, rank-indexed)...), nil
}

func parseTerm(term string, length int64) (span, error) {
	fields := strings.Split(term, ":")
	var numbers [3]*int64
	malformed := term == "" || len(fields) > len(numbers)
	for i := 0; i < len(fields) && !malformed; i++ {
		if field := strings.TrimSpace(fields[i]); field != "" && field != newAxis {
			// A number beyond int64 saturates, which is as good as its value.
			n, err := strconv.ParseInt(field, 10, 64)
			numbers[i], malformed = &n, errors.Is(err, strconv.ErrSyntax)
		}
	}
	if malformed {
		return span{}, fmt.Errorf("%.40q is neither an integer nor start:stop:step", term)
	}
	if len(fields) > 1 {
		return slice(numbers[0], numbers[1], numbers[2], length)
	}
	index := *numbers[0]
	if index < -length || index >= length {
		return span{}, fmt.Errorf("index %.40s is out of range", term)
	}
	if index < 0 {
		index += length
	}
	return span{start: index, step: 1, count: 1}, nil
}

// slice follows Python: bounds count from the end when negative, and are clipped.
func slice(start, stop, step *int64, length int64) (span, error) {
	sp := span{step: 1}
	if step != nil {
		if *step == 0 {
			return span{}, errors.New("the step cannot be 0")
		}
		// Any longer step selects as little, and could overflow.
		limit := max(length, 1)
		sp.step, sp.backward = min(abs(max(*step, -limit)), limit), *step < 0
	}
	// bound returns a distance from the end at which the walk begins.
	bound := func(given *int64, omitted int64) int64 {
		if given == nil {
			return omitted
		}
		index := min(max(*given, -length-1), length)
		if index < 0 {
			index += length
		}
		if sp.backward {
			index = length - 1 - index
		}
		return max(index, 0)
	}
	from, to := bound(start, 0), bound(stop, length)
	if from >= to {
		return sp, nil
	}
	sp.start, sp.count = from, (to-from-1)/sp.step+1
	if sp.backward {
		sp.start = length - 1 - from - (sp.count-1)*sp.step
	}
	return sp, nil
}

func abs(x int64) int64 { return max(x, -x) }
