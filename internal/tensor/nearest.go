package tensor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"laltweb/internal/tensor/kernel"
)

// A Neighbor is a row of a matrix and its likeness to another.
type Neighbor struct {
	Row    int64
	Cosine float64
}

// maxRowLength bounds the rows that [Tensor.Nearest] holds in memory, so that a
// slab of a stream is always whole rows.
const maxRowLength = 1 << 17

// bytesAtOnce is about how much is multiplied between pauses, in which the memory lies idle.
const bytesAtOnce = 1 << 20

// Nearest returns the norm of a row of a matrix, and the k other rows with the
// greatest cosine to it, the lower row first among equals. A row that is all
// zeros or not finite has no direction, so it neither has nor is a neighbor.
func (t *Tensor) Nearest(ctx context.Context, row int64, k int) (norm float64, nearest []Neighbor, err error) {
	all, err := t.Select("", false)
	if err != nil {
		return 0, nil, err
	}
	if len(t.Shape) != 2 || t.Shape[1] > maxRowLength {
		return 0, nil, t.withName(fmt.Errorf("its shape %v is not that of a matrix with rows of at most %d", t.Shape, maxRowLength))
	}
	query, norm, err := t.direction(ctx, row)
	if err != nil || query == nil {
		return norm, nil, err
	}
	c, err := all.checkChunks(all.whole())
	if err != nil {
		return 0, nil, err
	}
	search := &search{Selection: all, grain: all.grainFor(c), query: query, skip: row}
	total := ranking{limit: k}
	if t.ChunkShape == nil && t.Data.Decode == nil && !t.ColumnMajor && !t.BigEndian {
		err = search.inPlace(ctx, &total)
	} else {
		err = search.streamed(ctx, &total)
	}
	return norm, total.best, all.unlessChanged(err)
}

// direction returns a row scaled to length 1, or nil if it cannot be, and its norm.
func (t *Tensor) direction(ctx context.Context, row int64) ([]float32, float64, error) {
	one, err := t.Select(fmt.Sprint(row), false)
	if err != nil {
		return nil, 0, err
	}
	stored, err := one.Preview(ctx, one.Count())
	if err != nil {
		return nil, 0, err
	}
	values, norm := widened(stored.Values)
	if !(0 < norm && norm <= math.MaxFloat64) {
		return nil, norm, nil
	}
	unit := NewMatrix[float32](1, len(values)).Row(0)
	for i, x := range values {
		unit[i] = float32(x / norm)
	}
	return unit, norm, nil
}

func widened(v Values) (values []float64, norm float64) {
	values = make([]float64, v.Len())
	Convert(values, v.DType, v.Data)
	_, squares := kernel.Moments(values, 0)
	return values, math.Sqrt(squares)
}

// A search ranks the rows of a matrix by their cosine to query, leaving out row skip.
type search struct {
	*Selection
	grain grain
	query []float32
	skip  int64
}

// inPlace ranks bands of rows in parallel, where they lie in the file.
func (s *search) inPlace(ctx context.Context, total *ranking) error {
	t, cols := s.tensor, int64(len(s.query))
	rowBytes := cols * int64(t.DType.Size())
	band, view := max(s.grain.elements/cols, 1), max(s.grain.view/rowBytes, 1)
	rows := box{{0, t.Shape[0]}}
	return inOrder(ctx, s.grain, make([]ranking, s.grain.slots), rows.cut(func(int, int64) int64 { return band }), func(r *ranking, b box) error {
		r.limit, r.best = total.limit, r.best[:0]
		for first := b[0].lo; first < b[0].hi; first += view {
			err := t.File.View(t.Data.Offset+first*rowBytes, min(view, b[0].hi-first)*rowBytes, func(data []byte) error {
				s.rank(r, first, data)
				return nil
			})
			if err != nil {
				return t.withName(err)
			}
		}
		return nil
	}, func(r *ranking) {
		for _, n := range r.best {
			total.offer(n)
		}
	})
}

// streamed ranks rows that must first be decoded or put in order.
func (s *search) streamed(ctx context.Context, total *ranking) error {
	var first int64
	return s.Stream(ctx, func(rows Values) error {
		s.rank(total, first, rows.Data)
		first += int64(rows.Len() / len(s.query))
		return nil
	})
}

// rank offers the whole rows in data, which start at row first.
func (s *search) rank(r *ranking, first int64, data []byte) {
	t := s.DType()
	rowBytes := len(s.query) * t.Size()
	for rows := range slices.Chunk(data, max(bytesAtOnce/rowBytes, 1)*rowBytes) {
		r.dots = Resize(r.dots, len(rows)/rowBytes)
		s.multiply(r, rows)
		for i, dot := range r.dots {
			cosine := float64(dot.Product) / math.Sqrt(float64(dot.Squares))
			if !(1e-30 < dot.Squares && dot.Squares <= math.MaxFloat32) {
				cosine = s.wideCosine(Values{t, rows[i*rowBytes:][:rowBytes]})
			}
			if row := first + int64(i); r.admits(cosine) && row != s.skip {
				r.offer(Neighbor{row, min(max(cosine, -1), 1)})
			}
		}
		first += int64(len(r.dots))
	}
}

// multiply fills r.dots from as many rows.
func (s *search) multiply(r *ranking, rows []byte) {
	switch t := s.DType(); t {
	case Float32:
		kernel.Dots(r.dots, s.query, Cast[float32](rows))
	case Float16:
		kernel.DotsFloat16(r.dots, s.query, Cast[uint16](rows))
	case BFloat16:
		kernel.DotsBFloat16(r.dots, s.query, Cast[uint16](rows))
	default:
		r.converted = Resize(r.converted, len(rows)/t.Size())
		Convert(r.converted, t, rows)
		kernel.Dots(r.dots, s.query, r.converted)
	}
}

// wideCosine serves rows whose squares are beyond the range of float32.
func (s *search) wideCosine(row Values) float64 {
	values, norm := widened(row)
	var cosine float64
	for i, x := range values {
		cosine += float64(s.query[i]) * (x / norm)
	}
	return cosine
}

// A ranking keeps the best rows offered, which must come in order among equals.
type ranking struct {
	limit int
	best  []Neighbor
	// These are the working memory of whoever fills it.
	dots      []kernel.Dot
	converted []float32
}

// admits reports whether a later row with this cosine would be kept.
func (r *ranking) admits(cosine float64) bool {
	if len(r.best) < r.limit {
		return !math.IsNaN(cosine)
	}
	return r.limit > 0 && cosine > r.best[r.limit-1].Cosine
}

func (r *ranking) offer(n Neighbor) {
	if !r.admits(n.Cosine) {
		return
	}
	i, _ := slices.BinarySearchFunc(r.best, n, func(a, b Neighbor) int {
		return cmp.Or(cmp.Compare(b.Cosine, a.Cosine), cmp.Compare(a.Row, b.Row))
	})
	r.best = slices.Insert(r.best, i, n)[:min(len(r.best)+1, r.limit)]
}
