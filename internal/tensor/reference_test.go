package tensor

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"laltweb/internal/storage/storagetest"
)

// An array is the naive model of a tensor: a shape, and each element's bytes in row-major order.
type array struct {
	dtype    DType
	shape    []int64
	elements [][]byte
}

// indices lists every index of a shape in row-major order.
func indices(shape []int64) [][]int64 {
	all := [][]int64{{}}
	for _, n := range shape {
		var longer [][]int64
		for _, index := range all {
			for i := range n {
				longer = append(longer, append(slices.Clone(index), i))
			}
		}
		all = longer
	}
	return all
}

func (a array) at(index []int64) []byte {
	var flat int64
	for axis, i := range index {
		flat = flat*a.shape[axis] + i
	}
	return a.elements[flat]
}

func reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

func (a array) transposed() array {
	out := array{dtype: a.dtype, shape: reversed(a.shape)}
	for _, index := range indices(out.shape) {
		out.elements = append(out.elements, a.at(reversed(index)))
	}
	return out
}

// take keeps the listed indices on each axis.
func (a array) take(picks [][]int64) array {
	out := array{dtype: a.dtype, shape: []int64{}}
	for _, pick := range picks {
		out.shape = append(out.shape, int64(len(pick)))
	}
	for _, index := range indices(out.shape) {
		for axis, i := range index {
			index[axis] = picks[axis][i]
		}
		out.elements = append(out.elements, a.at(index))
	}
	return out
}

func encode(t DType, x float64) []byte {
	switch t {
	case Bool:
		return []byte{byte(int64(x)) & 1}
	case Float16:
		return Bytes([]uint16{float16.Fromfloat32(float32(x)).Bits()})
	case BFloat16:
		return Bytes([]float32{float32(x)})[2:]
	case Float32:
		return Bytes([]float32{float32(x)})
	case Float64:
		return Bytes([]float64{x})
	default:
		return Bytes([]int64{int64(x)})[:t.Size()]
	}
}

func number(t DType, element []byte) float64 {
	var x [1]float64
	Convert(x[:], t, element)
	return x[0]
}

func randomArray(rng *rand.Rand) array {
	a := array{dtype: DType(1 + rng.IntN(int(Float64))), shape: []int64{}}
	for range rng.IntN(5) {
		length := []int64{1, 2, 3, 5, 7, 20, 37, 70}[rng.IntN(8)]
		if rng.IntN(40) == 0 {
			length = 0
		}
		if product(a.shape)*length <= 3000 {
			a.shape = append(a.shape, length)
		}
	}
	draw := []func() float64{
		func() float64 { return float64(rng.IntN(4) - 1) },                          // ties
		func() float64 { return rng.NormFloat64() * 50 },                            // few ties
		func() float64 { return math.Ldexp(1, 6*a.dtype.Size()-8) + rng.Float64() }, // a large mean
	}[rng.IntN(3)]
	for range product(a.shape) {
		a.elements = append(a.elements, encode(a.dtype, draw()))
	}
	for i := rng.IntN(8); a.dtype >= Float16 && len(a.elements) > 0 && i > 4; i-- {
		a.elements[rng.IntN(len(a.elements))] = encode(a.dtype, []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(3)])
	}
	return a
}

// backwards is a codec for tests: the stored bytes are in reverse order.
func backwards(dst, stored []byte) error {
	copy(dst, reversed(stored))
	return nil
}

// store lays an array out in a file in one of the ways that formats do.
func store(tb testing.TB, rng *rand.Rand, a array) *Tensor {
	t := &Tensor{Name: "t", DType: a.dtype, Shape: a.shape, BigEndian: rng.IntN(8) == 0}
	file := make([]byte, rng.IntN(8))
	write := func(part array) Chunk {
		var data []byte
		for _, element := range part.elements {
			if t.BigEndian {
				element = reversed(element)
			}
			data = append(data, element...)
		}
		chunk := Chunk{Offset: int64(len(file)), Length: int64(len(data))}
		if rng.IntN(3) == 0 {
			data, chunk.Decode = reversed(data), backwards
		}
		file = append(file, data...)
		return chunk
	}
	switch rng.IntN(5) {
	case 0:
		t.ColumnMajor, t.Data = true, write(a.transposed())
	case 1, 2:
		t.Data = write(a)
	default:
		t.ChunkShape, t.Chunks = []int64{}, map[int64]Chunk{}
		var grid []int64
		for _, n := range a.shape {
			side := 1 + rng.Int64N(n+2)
			t.ChunkShape, grid = append(t.ChunkShape, side), append(grid, (n+side-1)/side)
		}
		for number, position := range indices(grid) {
			picks := make([][]int64, len(grid))
			for axis, side := range t.ChunkShape {
				for i := position[axis] * side; i < min((position[axis]+1)*side, a.shape[axis]); i++ {
					picks[axis] = append(picks[axis], i)
				}
			}
			t.Chunks[int64(number)] = write(a.take(picks))
		}
	}
	t.File = storagetest.Memory(tb, map[string][]byte{"t": file}).File("t")
	return t
}

// randomSlice returns a slice and, by walking as Python does, the indices that it picks.
func randomSlice(rng *rand.Rand, n int64) (term string, picks []int64) {
	step := []int64{1, 1, 1, -1, -1, 2, -2, 3, 25}[rng.IntN(9)]
	ends, fields := []int64{0, n}, []string{"", "", fmt.Sprint(step)}
	if step < 0 {
		ends = []int64{n - 1, -1}
	}
	lo, hi := slices.Min(ends), slices.Max(ends)
	for i := range ends {
		if rng.IntN(4) == 0 {
			given := rng.Int64N(2*n+5) - n - 2
			if fields[i] = fmt.Sprint(given); given < 0 {
				given += n
			}
			ends[i] = min(max(given, lo), hi)
		}
	}
	for i := ends[0]; (ends[1]-i)*step > 0; i += step {
		picks = append(picks, i)
	}
	return strings.Join(fields, ":"), picks
}

// randomSelection returns a selection, cut finely more often than not, and what it should hold.
func randomSelection(tb testing.TB, rng *rand.Rand, t *Tensor, a array) (*Selection, array) {
	var terms []string
	var picks [][]int64
	shape := []int64{}
	for _, n := range a.shape {
		if rng.IntN(15) == 0 {
			terms, shape = append(terms, "None"), append(shape, 1)
		}
		term, pick := randomSlice(rng, n)
		if n > 0 && rng.IntN(8) == 0 {
			i := rng.Int64N(2*n) - n
			term, pick = fmt.Sprint(i), []int64{(i + n) % n}
		} else {
			shape = append(shape, int64(len(pick)))
		}
		terms, picks = append(terms, term), append(picks, pick)
	}
	want, transpose := a.take(picks), rng.IntN(3) == 0
	if want.shape = shape; transpose {
		want = want.transposed()
	}
	s, err := t.Select(strings.Join(terms, ","), transpose)
	if err != nil {
		tb.Fatal(err)
	}
	if rng.IntN(4) > 0 {
		size := func() int64 { return 1 + rng.Int64N(1<<(2+rng.IntN(10))) }
		s.grain = &grain{elements: size(), cells: size(), view: size(), slab: 8 * size(), slots: 1 + rng.IntN(3)}
	}
	return s, want
}

// naiveFold folds values by the definition of op. It reports false if there is no result.
func naiveFold(op Op, values []float64) (float64, bool) {
	var sum, squares, nans, infs float64
	lo, hi := 0, 0
	for i, x := range values {
		sum, squares = sum+x, squares+x*x
		if math.IsNaN(x) && nans == 0 {
			lo, hi = i, i
		}
		if math.IsNaN(x) {
			nans++
		} else if math.IsInf(x, 0) {
			infs++
		}
		if x < values[lo] {
			lo = i
		}
		if x > values[hi] {
			hi = i
		}
	}
	results := map[Op]float64{Sum: sum, Norm: math.Sqrt(squares), NaNCount: nans, InfCount: infs}
	if len(values) > 0 {
		results[Mean], results[Min], results[Max] = sum/float64(len(values)), values[lo], values[hi]
		results[ArgMin], results[ArgMax], results[Var] = float64(lo), float64(hi), math.NaN()
		if nans+infs == 0 && (op == Var || op == Std) {
			results[Var] = exactVariance(values)
		}
		results[Std] = math.Sqrt(results[Var])
	}
	result, ok := results[op]
	return result, ok
}

func exactVariance(values []float64) float64 {
	wide := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(400) }
	sum, squares, n := wide(0), wide(0), wide(float64(len(values)))
	for _, value := range values {
		x := wide(value)
		sum.Add(sum, x)
		squares.Add(squares, x.Mul(x, x))
	}
	squares.Sub(squares.Mul(squares, n), sum.Mul(sum, sum))
	variance, _ := squares.Quo(squares, n.Mul(n, n)).Float64()
	return variance
}

func near(got, want, tolerance float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want)/max(math.Abs(want), 1e-3) <= tolerance
}
