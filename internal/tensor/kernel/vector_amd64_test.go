//go:build !purego

package kernel

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/x448/float16"
)

// agree runs compute on the same random input with and without AVX2, at every
// length around a few groups.
func agree(t *testing.T, name string, compute func(rng *rand.Rand, n int) any) {
	t.Helper()
	if !useAVX2 {
		t.Skip("the processor has no AVX2")
	}
	defer func() { useAVX2 = true }()
	for seed := range uint64(300) {
		n := int(seed) + 1
		useAVX2 = true
		vector := compute(rand.New(rand.NewPCG(seed, 1)), n)
		useAVX2 = false
		portable := compute(rand.New(rand.NewPCG(seed, 1)), n)
		if !reflect.DeepEqual(portable, vector) && !cmp.Equal(portable, vector, cmpopts.EquateNaNs()) {
			t.Fatalf("%s of %d elements, seed %d:\nportable %v\nAVX2     %v", name, n, seed, portable, vector)
		}
	}
}

// anyBits returns random bit patterns at a random alignment.
func anyBits[T Number](rng *rand.Rand, n int) []T {
	data := make([]byte, 8*n+8)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[rng.IntN(8)])), n)
}

// small returns integers whose sums are exact in any order, with ties, and at
// times a few floats that are not finite.
func small[T Number](rng *rand.Rand, n int) []T {
	values := anyBits[T](rng, n)
	for i := range values {
		values[i] = T(rng.IntN(200) - 100)
	}
	if is[float32, T]() || is[float64, T]() {
		for range rng.IntN(3) {
			values[rng.IntN(n)] = T([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[rng.IntN(3)])
		}
	}
	return values
}

func converted[To, From Number](convert func([]To, []From)) func(*rand.Rand, int) any {
	return func(rng *rand.Rand, n int) any {
		dst := make([]To, n+1) // The last must stay 0.
		convert(dst, anyBits[From](rng, n))
		return dst
	}
}

func gathered[T Number](rng *rand.Rand, n int) []T {
	dst, stride := make([]T, n+1), 1+rng.IntN(5)
	Gather(dst[:n], anyBits[T](rng, n*stride), stride)
	return dst
}

func TestConversionsAgree(t *testing.T) {
	agree(t, "uint16 to int32", converted(Convert[int32, uint16]))
	agree(t, "uint16 to int64", converted(Convert[int64, uint16]))
	agree(t, "int32 to int64", converted(Convert[int64, int32]))
	agree(t, "uint32 to int64", converted(Convert[int64, uint32]))
	agree(t, "uint8 to float32", converted(Convert[float32, uint8]))
	agree(t, "int8 to float32", converted(Convert[float32, int8]))
	agree(t, "uint16 to float32", converted(Convert[float32, uint16]))
	agree(t, "int16 to float32", converted(Convert[float32, int16]))
	agree(t, "int32 to float64", converted(Convert[float64, int32]))
	agree(t, "uint32 to float64", converted(Convert[float64, uint32]))
	agree(t, "int64 to float64", converted(Convert[float64, int64]))
	agree(t, "uint64 to float64", converted(Convert[float64, uint64]))
	agree(t, "gather", func(rng *rand.Rand, n int) any {
		return []any{gathered[uint8](rng, n), gathered[uint16](rng, n), gathered[uint32](rng, n), gathered[uint64](rng, n)}
	})
	agree(t, "float16", converted(Float16[float32]))
	agree(t, "bfloat16", converted(BFloat16[float32]))
	agree(t, "narrow", func(rng *rand.Rand, n int) any {
		dst, src := make([]int32, n), small[int64](rng, n)
		src[rng.IntN(n)] = []int64{math.MaxInt32, math.MaxInt32 + 1, math.MinInt32, math.MinInt32 - 1, 1 << 32, math.MinInt64}[rng.IntN(6)]
		return []any{Narrow(dst, src), dst}
	})
}

func extremes[T Number](rng *rand.Rand, n int) any {
	var results []any
	for _, random := range []func(*rand.Rand, int) []T{anyBits[T], small[T]} {
		values, los := random(rng, n), random(rng, n)
		his := slices.Clone(los)
		lo, hi := MinMax(values)
		MinMaxEach(los, his, values)
		results = append(results, lo, hi, los, his, Index(values, lo), Index(values, hi), Index(values, 7))
	}
	return results
}

func sums[T Float](rng *rand.Rand, n int) any {
	values := small[T](rng, n)
	sum, squares := Moments(values, 3)
	nans, infs := CountNonFinite(values)
	added, first, second := small[float64](rng, n), small[float64](rng, n), small[float64](rng, n)
	AddEach(added, values)
	MomentsEach(first, second, small[float64](rng, n), values)
	return []any{sum, squares, nans, infs, added, first, second}
}

func TestFoldsAgree(t *testing.T) {
	agree(t, "float32 extremes", extremes[float32])
	agree(t, "float64 extremes", extremes[float64])
	agree(t, "uint8 extremes", extremes[uint8])
	agree(t, "int8 extremes", extremes[int8])
	agree(t, "uint16 extremes", extremes[uint16])
	agree(t, "int16 extremes", extremes[int16])
	agree(t, "uint32 extremes", extremes[uint32])
	agree(t, "int32 extremes", extremes[int32])
	agree(t, "uint64 extremes", extremes[uint64])
	agree(t, "int64 extremes", extremes[int64])
	agree(t, "float32 sums", sums[float32])
	agree(t, "float64 sums", sums[float64])
}

func TestDotsAgree(t *testing.T) {
	agree(t, "Dots", func(rng *rand.Rand, n int) any {
		rows := 1 + rng.IntN(5)
		query, values := make([]float32, n), small[float32](rng, rows*n)
		Convert(query, small[int8](rng, n))
		halves, uppers := make([]uint16, len(values)), make([]uint16, len(values))
		for i, x := range values {
			halves[i], uppers[i] = float16.Fromfloat32(x).Bits(), uint16(math.Float32bits(x)>>16)
		}
		stale := slices.Repeat([]Dot{{1, 1}}, rows)
		dots := [][]Dot{stale, slices.Clone(stale), slices.Clone(stale)}
		Dots(dots[0], query, values)
		DotsFloat16(dots[1], query, halves)
		DotsBFloat16(dots[2], query, uppers)
		return dots
	})
}

func TestMarkRunsAgrees(t *testing.T) {
	agree(t, "MarkRuns", func(rng *rand.Rand, n int) any {
		values, run := anyBits[int32](rng, 3*n), make([]int32, 1+rng.IntN(7))
		for _, list := range [][]int32{values, run} {
			for i := range list {
				list[i] = rng.Int32N(2)
			}
		}
		return MarkRuns(anyBits[uint64](rng, 9), values, run)
	})
}

func TestPrefixesAgree(t *testing.T) {
	agree(t, "SkipOutside", func(rng *rand.Rand, n int) any {
		values, lo := anyBits[int32](rng, n), int32(rng.Uint32())
		hi := lo + rng.Int32N(1<<rng.IntN(27))
		values[rng.IntN(n)] = []int32{lo - 1, lo, hi, hi + 1}[rng.IntN(4)]
		return []int{SkipOutside(values, lo, hi), SkipOutside(values, hi+1, lo-1)}
	})
	agree(t, "SkipEqual and CommonPrefix", func(rng *rand.Rand, n int) any {
		value, want := []int32{math.MinInt32, -100, 0, math.MaxInt32}[rng.IntN(4)], rng.IntN(n+1)
		same := slices.Repeat([]int32{value}, n+1)
		changed := slices.Clone(same)
		changed[want] ^= 1 << rng.IntN(32)
		got := []int{SkipEqual(changed[:n], value), CommonPrefix(changed[:n], same)}
		if got[0] != want || got[1] != want {
			t.Errorf("%v of %d values are equal, want %d", got, n, want)
		}
		return got
	})
}

func TestShinglesAgree(t *testing.T) {
	agree(t, "HashShingles", func(rng *rand.Rand, n int) any {
		hashes := make([]uint32, n)
		checksum := HashShingles(hashes, anyBits[int32](rng, n+ShingleLen-1))
		return []any{hashes, checksum}
	})
}
