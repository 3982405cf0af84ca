package lorenzo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// offsets returns n cumulative lengths, log-normal around mean. A sigma of 0 makes them fixed.
func offsets(n int, mean, sigma float64) []int64 {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]int64, n)
	for i := 1; i < n; i++ {
		values[i] = values[i-1] + int64(math.Round(mean*math.Exp(sigma*random.NormFloat64()-sigma*sigma/2)))
	}
	return values
}

// benchShapes runs a benchmark on the offsets of long, short and fixed-length samples.
func benchShapes(b *testing.B, n int, run func(b *testing.B, values []int64, s *Sequence)) {
	for _, shape := range []struct {
		name        string
		mean, sigma float64
	}{{"long", 450, 1}, {"short", 24, 1}, {"fixed", 8192, 0}} {
		b.Run(shape.name, func(b *testing.B) {
			values := offsets(n, shape.mean, shape.sigma)
			run(b, values, build(values))
		})
	}
}

func reportPerValue(b *testing.B, s *Sequence) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*s.Len()), "ns/value")
}

func BenchmarkBuild(b *testing.B) {
	benchShapes(b, 1<<18, func(b *testing.B, values []int64, s *Sequence) {
		b.ReportAllocs()
		for b.Loop() {
			var builder Builder
			for chunk := range slices.Chunk(values, 4000) {
				builder.Append(chunk...)
			}
			builder.Finish()
		}
		reportPerValue(b, s)
		b.ReportMetric(float64(s.Size())/float64(s.Len()), "B/value")
	})
}

func BenchmarkBuildTiny(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		build([]int64{0, 400, 950})
	}
}

func BenchmarkDecode(b *testing.B) {
	benchShapes(b, 1<<18, func(b *testing.B, _ []int64, s *Sequence) {
		chunk := make([]int64, 4096)
		for b.Loop() {
			for from := 0; from < s.Len(); from += len(chunk) {
				s.Decode(chunk, from)
			}
		}
		reportPerValue(b, s)
	})
}

func BenchmarkLoad(b *testing.B) {
	benchShapes(b, 1<<18, func(b *testing.B, _ []int64, s *Sequence) {
		for b.Loop() {
			if _, err := Load(s.Bytes()); err != nil {
				b.Fatal(err)
			}
		}
		reportPerValue(b, s)
	})
}

func pairAtRandom(b *testing.B, _ []int64, s *Sequence) {
	random := rand.New(rand.NewPCG(3, 4))
	for b.Loop() {
		s.Pair(random.IntN(s.Len() - 1))
	}
}

func BenchmarkPairWarm(b *testing.B) { benchShapes(b, 1<<18, pairAtRandom) }
func BenchmarkPairCold(b *testing.B) { benchShapes(b, 1<<25, pairAtRandom) }
