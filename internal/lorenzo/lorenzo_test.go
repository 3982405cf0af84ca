package lorenzo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "laltweb/internal/fixedseed"
)

func build(values []int64) *Sequence {
	var b Builder
	b.Append(values...)
	return b.Finish()
}

// anyValues draws runs of noise, ramps and curves at every width, with extremes among them.
var anyValues = rapid.Custom(func(t *rapid.T) []int64 {
	var values []int64
	var value, slope int64
	for range rapid.IntRange(0, 5).Draw(t, "runs") {
		shift := rapid.IntRange(0, 64).Draw(t, "shift")
		kind := rapid.IntRange(0, 4).Draw(t, "kind")
		noise := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range rapid.SampledFrom([]int{1, 2, 3, 31, 32, 33, 100, 255, 256, 257, 600}).Draw(t, "length") {
			r := int64(noise.Uint64()) >> shift
			switch kind {
			case 0:
				value = r
			case 1:
				slope = r
				value += slope
			case 2:
				slope += r
				value += slope
			case 3:
				value += slope
			case 4:
				value = []int64{math.MinInt64, math.MaxInt64, 0, -1}[noise.IntN(4)]
			}
			values = append(values, value)
		}
	}
	return values
})

func checkReads(t rapid.TB, s *Sequence, want []int64) {
	got := make([]int64, s.Len())
	if s.Decode(got, 0); !slices.Equal(got, want) {
		t.Fatalf("Decode = %v, want %v", got, want)
	}
	for i, v := range want {
		if got := s.At(i); got != v {
			t.Fatalf("At(%d) = %d, want %d", i, got, v)
		}
		if i > 0 {
			if a, b := s.Pair(i - 1); a != want[i-1] || b != v {
				t.Fatalf("Pair(%d) = %d, %d, want %d, %d", i-1, a, b, want[i-1], v)
			}
		}
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := anyValues.Draw(t, "values")
		// The extra byte misaligns the data, and Clip leaves nothing to read past its end.
		s, err := Load(slices.Clip(append([]byte{0}, build(values).Bytes()...))[1:])
		if err != nil {
			t.Fatal(err)
		}
		checkReads(t, s, values)

		from := rapid.IntRange(0, len(values)).Draw(t, "from")
		part := make([]int64, rapid.IntRange(0, len(values)-from).Draw(t, "n"))
		if s.Decode(part, from); !slices.Equal(part, values[from:from+len(part)]) {
			t.Fatalf("Decode of %d values from %d = %v", len(part), from, part)
		}
	})
}

func TestChunkingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := anyValues.Draw(t, "values")
		var b Builder
		for chunk := range slices.Chunk(values, rapid.IntRange(1, 700).Draw(t, "chunk")) {
			b.Append(chunk...)
			b.Append()
		}
		got := b.Finish().Bytes()
		if !slices.Equal(got, build(values).Bytes()) {
			t.Fatal("bytes differ from those of one Append")
		}
		if cap(got) != len(got) || b.Finish().Len() != 0 {
			t.Fatal("Finish kept spare capacity or values")
		}
	})
}

func TestSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := anyValues.Draw(t, "values")
		slices.Sort(values)
		s := build(values)
		for _, near := range append(slices.Compact(slices.Clone(values)), 0, math.MaxInt64) {
			for _, v := range []int64{near - 1, near} {
				want := slices.IndexFunc(values, func(x int64) bool { return x > v })
				if want < 0 {
					want = len(values)
				}
				if got := s.Search(v); got != want {
					t.Fatalf("Search(%d) = %d, want %d", v, got, want)
				}
			}
		}
	})
}

func TestIndexOutOfRangePanics(t *testing.T) {
	s := build([]int64{1, 2, 3})
	for name, read := range map[string]func(){
		"At(-1)":  func() { s.At(-1) },
		"At(3)":   func() { s.At(3) },
		"Pair(2)": func() { s.Pair(2) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("read a value that is not there")
				}
			}()
			read()
		})
	}
}

func TestLookUpsDoNotAllocate(t *testing.T) {
	s := build(offsets(1000, 450, 1))
	if n := testing.AllocsPerRun(10, func() { s.Pair(255); s.At(700); s.Search(9000) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
