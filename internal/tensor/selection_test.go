package tensor

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

// plain returns values as one row-major tensor in memory.
func plain[T Number](tb testing.TB, dtype DType, values []T, shape ...int64) *Tensor {
	file := storagetest.Memory(tb, map[string][]byte{"t": Bytes(values)}).File("t")
	return &Tensor{Name: "t", DType: dtype, Shape: shape, File: file, Data: Chunk{Length: file.Size()}}
}

func mustSelect(tb testing.TB, t *Tensor, expression string) *Selection {
	tb.Helper()
	s, err := t.Select(expression, false)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestSelectionsAsPeopleTypeThem(t *testing.T) {
	cube := plain(t, Uint8, make([]uint8, 24), 2, 3, 4)
	for expression, want := range map[string][]int64{
		"": {2, 3, 4}, "...": {2, 3, 4}, "[1, ::2]": {2, 4}, "(0,)": {3, 4}, "..., -1": {2, 3}, "0,...,0,0": {},
		"None,...,None": {1, 2, 3, 4, 1}, " : , None:2 ": {2, 2, 4}, "5:": {0, 3, 4},
		":99999999999999999999": {2, 3, 4}, "::-99999999999999999999": {1, 3, 4},
	} {
		if got := mustSelect(t, cube, expression).Shape(); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", expression, got, want)
		}
	}
	for expression, want := range map[string]string{
		"0,3": "axis 1 has length 3: index 3 is out of range", "...,-5": "axis 2 has length 4", "::0": "axis 0 has length 2: the step",
		"0,,1": "axis 1", "0,x": `"x" is neither`, "1.5": "axis 0", "1:2:3:4": "axis 0", "0,0,0,0": "no axis 3", "...,0,...": "only once",
		"[0,1],2": "axis 1", strings.Repeat("None,", 70): "over the limit",
	} {
		_, err := cube.Select(expression, false)
		if _, ok := errors.AsType[RequestError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want a RequestError with %q", expression, err, want)
		}
	}
}

func FuzzSelect(f *testing.F) {
	for _, seed := range []string{"", "1,::-2", "None,...,-9:9:3", "-9223372036854775808::-1"} {
		f.Add(seed, true)
	}
	values := make([]uint8, 60)
	for i := range values {
		values[i] = uint8(i)
	}
	cube := plain(f, Uint8, values, 3, 4, 5)
	f.Fuzz(func(t *testing.T, expression string, transpose bool) {
		s, err := cube.Select(expression, transpose)
		if err != nil {
			return
		}
		got, err := s.Preview(t.Context(), 100)
		if distinct := slices.Compact(slices.Sorted(slices.Values(got.Data))); err != nil || int64(len(distinct)) != s.Count() {
			t.Errorf("got %v for shape %v (%v)", got.Data, s.Shape(), err)
		}
	})
}

func TestOnlyTheChunksThatHoldValuesAreRead(t *testing.T) {
	var decoded atomic.Int64
	grid := plain(t, Uint8, make([]uint8, 4), 8, 8)
	grid.ChunkShape, grid.Chunks = []int64{2, 2}, map[int64]Chunk{}
	for number := range int64(15) { // The last is missing.
		grid.Chunks[number] = Chunk{Length: 3, Decode: func(_, _ []byte) error { decoded.Add(1); return nil }}
	}
	for _, c := range []struct {
		expression    string
		limit, chunks int64
	}{{"", 0, 0}, {"", 3, 2}, {"", 16, 4}, {"::4,::4", 99, 4}, {"::-1,0", 3, 2}, {"3:3", 99, 0}} {
		decoded.Store(0)
		got, err := mustSelect(t, grid, c.expression).Preview(t.Context(), c.limit)
		if err != nil || decoded.Load() != c.chunks || got.BytesRead != 3*c.chunks {
			t.Errorf("%+v: decoded %d chunks and counted %d bytes (%v)", c, decoded.Load(), got.BytesRead, err)
		}
	}
	decoded.Store(0)
	if got, err := mustSelect(t, grid, ":6").Fold(t.Context(), allOps); err != nil || decoded.Load() != 12 || got.BytesRead != 36 {
		t.Errorf("all folds decoded %d chunks and counted %d bytes (%v)", decoded.Load(), got.BytesRead, err)
	}
	if err := grid.Problem(); err == nil || !strings.Contains(err.Error(), "chunk [3 3]: it is missing") {
		t.Errorf("got %v", err)
	}
}

// The random tests' tensors are too small for long runs, or for a center that drifts.
func TestLongFolds(t *testing.T) {
	const rows, cols = 3 * blockLength, 17
	values := make([]float64, rows*cols)
	for i := range values {
		values[i] = 1e12 + float64(i*7919%101)/1024
	}
	values[0] = 1e12 - 50 // An outlier makes a poor first center.
	a := array{Float64, []int64{rows, cols}, slices.Collect(slices.Chunk(Bytes(values), 8))}
	s := mustSelect(t, plain(t, Float64, values, rows, cols), "")
	whole, err := s.Fold(t.Context(), allOps)
	columns, columnsErr := s.FoldAlong(t.Context(), allOps, 0)
	if err := errors.Join(err, columnsErr); err != nil {
		t.Fatal(err)
	}
	for _, op := range allOps {
		got := append(floats(whole.Results[op]), floats(columns.Results[op])...)
		for i, cell := range append([][]float64{values}, cellsAlong(a, 0)...) {
			if want, _ := naiveFold(op, cell); !near(got[i], want, 1e-10) {
				t.Errorf("%s of cell %d: got %v, want %v", op, i-1, got[i], want)
			}
		}
	}
}

func TestVarianceThatOverflowsIsInfinite(t *testing.T) {
	got, err := mustSelect(t, plain(t, Float64, []float64{1e200, -1e200, 3e200}, 3), "").Fold(t.Context(), []Op{Var})
	if err != nil || !math.IsInf(floats(got.Results[Var])[0], 1) {
		t.Errorf("got %v (%v)", got.Results, err)
	}
}

func TestWorkEndsInAnErrorWhenTheFileShrinksOrTheCallerLeaves(t *testing.T) {
	const count = 1 << 18
	dir := t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{"t": make([]byte, 4*count)})
	file, _ := storagetest.Locate(t, filepath.Join(dir, "t"))
	s := mustSelect(t, &Tensor{DType: Float32, Shape: []int64{count}, File: file, Data: Chunk{Length: 4 * count}}, "")
	if _, err := s.Fold(t.Context(), allOps); err != nil {
		t.Fatal(err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Fold(ended, allOps); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	if err := os.Truncate(file.Path(), 0); err != nil {
		t.Skip(err) // Windows refuses while the file is mapped.
	}
	_, foldErr := s.Fold(t.Context(), allOps)
	streamErr := s.Stream(t.Context(), func(Values) error { return errors.New("values of another version were emitted") })
	if !errors.Is(foldErr, storage.ErrChanged) || !errors.Is(streamErr, storage.ErrChanged) {
		t.Errorf("got %v and %v", foldErr, streamErr)
	}
}

func TestNarrow(t *testing.T) {
	for _, dtype := range []DType{Uint16, Uint32, Int64, Uint64} {
		for _, edge := range []float64{0, math.MaxInt32, math.MaxInt32 + 1, -1, math.MinInt32, math.MinInt32 - 1, 1 << 32} {
			for _, at := range []int{3, 35} { // in a vector, and in the tail
				src, dst := make([]byte, 37*dtype.Size()), make([]int32, 37)
				element := encode(dtype, edge)
				copy(src[at*dtype.Size():], element)
				value := number(dtype, element)
				want := math.MinInt32 <= value && value <= math.MaxInt32
				if fits := Narrow(dst, dtype, src); fits != want || fits && float64(dst[at]) != value {
					t.Errorf("%s %v at %d: got %d and %v", dtype, value, at, dst[at], fits)
				}
			}
		}
	}
}
