package tensor

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func forRandomSelections(t *testing.T, check func(seed uint64, rng *rand.Rand, s *Selection, want array)) {
	for seed := range uint64(2500) {
		rng := rand.New(rand.NewPCG(seed, 6))
		a := randomArray(rng)
		s, want := randomSelection(t, rng, store(t, rng, a), a)
		if !slices.Equal(s.Shape(), want.shape) {
			t.Fatalf("seed %d: got shape %v, want %v", seed, s.Shape(), want.shape)
		}
		check(seed, rng, s, want)
	}
}

func TestReadsMatchNaiveSlicing(t *testing.T) {
	forRandomSelections(t, func(seed uint64, rng *rand.Rand, s *Selection, want array) {
		var streamed []byte
		err := s.Stream(t.Context(), func(v Values) error {
			streamed = append(streamed, v.Data...)
			return nil
		})
		if err != nil || !bytes.Equal(streamed, slices.Concat(want.elements...)) {
			t.Fatalf("seed %d: wrong stream (%v)", seed, err)
		}
		limit := rng.IntN(len(want.elements) + 3)
		got, err := s.Preview(t.Context(), int64(limit))
		if err != nil || !bytes.Equal(got.Data, slices.Concat(want.elements[:min(limit, len(want.elements))]...)) {
			t.Fatalf("seed %d: wrong preview of %d (%v)", seed, limit, err)
		}
	})
}

// cellsAlong groups an array's values by the cell that a fold along axis sends them to.
func cellsAlong(a array, axis int) [][]float64 {
	cells := make([][]float64, product(slices.Delete(slices.Clone(a.shape), axis, axis+1)))
	inner := product(a.shape[axis+1:])
	for i, element := range a.elements {
		cell := int64(i)/(inner*a.shape[axis])*inner + int64(i)%inner
		cells[cell] = append(cells[cell], number(a.dtype, element))
	}
	return cells
}

func TestFoldsMatchNaiveOnes(t *testing.T) {
	forRandomSelections(t, func(seed uint64, rng *rand.Rand, s *Selection, want array) {
		if want.dtype == Uint64 && slices.ContainsFunc(want.elements, func(e []byte) bool { return e[7] != 0 }) {
			return // The model's float64 cannot tell these apart.
		}
		ops := slices.DeleteFunc(slices.Clone(allOps), func(Op) bool { return rng.IntN(2) == 0 })
		var got Folded
		var err error
		axis := rng.IntN(len(want.shape)+1) - 1
		if axis < 0 {
			got, err = s.Fold(t.Context(), ops)
			axis, want.shape = 0, []int64{product(want.shape)}
		} else {
			got, err = s.FoldAlong(t.Context(), ops, axis-rng.IntN(2)*len(want.shape))
		}
		cells := cellsAlong(want, axis)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, op := range ops {
			result, found := got.Results[op]
			if found && result.Len() != len(cells) {
				t.Fatalf("seed %d: %s has %d values, want %d", seed, op, result.Len(), len(cells))
			}
			for i, cell := range cells {
				value, exists := naiveFold(op, cell)
				if found != exists {
					t.Fatalf("seed %d: %s exists: got %v, want %v", seed, op, found, exists)
				}
				tolerance := 0.0
				if anyOf([]Op{op}, Sum, Mean, Var, Std, Norm) {
					tolerance = 1e-10
				}
				if found && !near(number(result.DType, result.Data[i*result.DType.Size():][:result.DType.Size()]), value, tolerance) {
					t.Fatalf("seed %d: %s of cell %d: got %v, want %v", seed, op, i, floats(result)[i], value)
				}
			}
		}
	})
}

func floats(v Values) []float64 {
	values, _ := widened(v)
	return values
}

func naiveCosine(a, b []float64) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
	}
	return ab / math.Sqrt(aa) / math.Sqrt(bb)
}

func TestNearestMatchesNaiveCosines(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 7))
		a := array{dtype: Float16 + DType(rng.IntN(4)), shape: []int64{1 + rng.Int64N(40), 1 + rng.Int64N(100)}}
		for range a.shape[0] {
			scale := []float64{1, 1, 1, 1, 0, 1e25, 1e-25, math.NaN(), math.Inf(1)}[rng.IntN(9)]
			for range a.shape[1] {
				a.elements = append(a.elements, encode(a.dtype, scale*rng.NormFloat64()))
			}
		}
		rows, query := cellsAlong(a, 1), rng.Int64N(a.shape[0])
		var want []float64
		for i, row := range rows {
			if cosine := naiveCosine(rows[query], row); int64(i) != query && !math.IsNaN(cosine) {
				want = append(want, cosine)
			}
		}
		slices.Sort(want)
		want = reversed(want)[:min(len(want), 10)]
		wantNorm, _ := naiveFold(Norm, rows[query])

		norm, got, err := store(t, rng, a).Nearest(t.Context(), query, 10)
		if err != nil || len(got) != len(want) || !near(norm, wantNorm, 1e-12) {
			t.Fatalf("seed %d: got norm %v and %v, want %v and %v (%v)", seed, norm, got, wantNorm, want, err)
		}
		for i, n := range got {
			if math.Abs(n.Cosine-want[i]) > 1e-5 || math.Abs(n.Cosine-naiveCosine(rows[query], rows[n.Row])) > 1e-5 {
				t.Fatalf("seed %d: got %v, want cosines %v", seed, got, want)
			}
		}
	}
}

func TestNearestNumbersRowsAcrossBlocks(t *testing.T) {
	const rows, cols = 3 * bytesAtOnce / (4 * 40), 40
	values := make([]float32, rows*cols)
	for row := range rows {
		values[row*cols], values[row*cols+cols-1] = 1, float32(min(row, rows-row))
	}
	table := plain(t, Float32, values, rows, cols)
	// A stream in another order arrives in slabs of several blocks.
	transposed := make([]float32, len(values))
	for i, x := range values {
		transposed[i%cols*rows+i/cols] = x
	}
	byColumn := plain(t, Float32, transposed, rows, cols)
	byColumn.ColumnMajor = true
	for _, table := range []*Tensor{table, byColumn} {
		_, got, err := table.Nearest(t.Context(), 0, 3)
		if err != nil || len(got) != 3 || got[0].Row != 1 || got[1].Row != rows-1 || got[2].Row != 2 {
			t.Errorf("got %v (%v), want rows 1, %d and 2", got, err, rows-1)
		}
	}
}
