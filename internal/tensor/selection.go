package tensor

import (
	"fmt"
	"slices"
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
		return nil, t.withName(err)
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
