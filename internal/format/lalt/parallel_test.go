package lalt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "laltweb/internal/fixedseed"
	"laltweb/internal/format"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

type variant struct {
	magic string
	dtype tensor.DType
	write func(int, ...[]int64) []byte
}

var variants = []variant{{"LALT", tensor.Int32, lalttest.File}, {"LALT16", tensor.Uint16, lalttest.File16}}

func (v variant) reader(file *storage.File, data []byte) *reader {
	return newReader(&format.Candidate{File: file, Head: data}, v.magic, v.dtype)
}

func (v variant) onDisk(t *testing.T, samples [][]int64) *reader {
	t.Helper()
	dir, data := t.TempDir(), v.write(1<<15, samples...)
	storagetest.Write(t, dir, map[string][]byte{"a": data})
	file, _ := storagetest.Locate(t, dir+"/a")
	return v.reader(file, data)
}

func (s stretch) bounds() []int64 {
	bounds := make([]int64, s.index.Len()+1)
	s.index.Bounds(bounds, 0)
	return bounds
}

// zipfSamples has about so many tokens, in samples of log-normal length.
func zipfSamples(tokens int, median, sigma float64) (samples [][]int64) {
	random := rand.New(rand.NewPCG(1, 2))
	for tokens > 0 {
		ids := make([]int64, int(median*math.Exp(sigma*random.NormFloat64())))
		for i := range ids {
			ids[i] = int64(math.Exp2(15 * random.Float64()))
		}
		samples, tokens = append(samples, ids), tokens-len(ids)
	}
	return samples
}

// With tiny stretches and ids that look like lengths, most guesses are wrong.
func TestParallelWalkEqualsOneWalk(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		v := variants[rapid.IntRange(0, 1).Draw(t, "variant")]
		data := v.write(21, rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(0, 20), 0, 30), 1, 50).Draw(t, "samples")...)
		if rapid.Bool().Draw(t, "corrupt") {
			data = withInt32(data, rapid.IntRange(len(v.magic), len(data)-4).Draw(t, "at"), rapid.Int32Range(-1, 60).Draw(t, "value"))
		}
		if rapid.Bool().Draw(t, "joined with cat") {
			data = slices.Concat(data, data)
		}
		if rapid.Bool().Draw(t, "miscounted") {
			data = withInt32(data, len(v.magic), rapid.Int32Range(0, 60).Draw(t, "count"))
		}
		data = data[:max(len(data)-rapid.IntRange(0, 9).Draw(t, "cut"), 16)]
		r := v.reader(storagetest.Memory(outer, map[string][]byte{"a": data}).File("a"), data)
		want, _ := r.walk(outer.Context(), r.headerSize(), r.file.Size(), r.samples, nil)
		n := rapid.IntRange(1, len(data)/16).Draw(t, "stretches")
		for _, chainsPerTask := range []int{0, 3, maxChains} {
			got, err := r.walkAll(outer.Context(), plan{n, chainsPerTask}, nil)
			if err != nil {
				t.Fatal(err)
			}
			if got.end != want.end || !slices.Equal(got.bounds(), want.bounds()) {
				t.Fatalf("%d chains: %v to byte %d, want %v to %d", chainsPerTask, got.bounds(), got.end, want.bounds(), want.end)
			}
		}
	})
}

// A wrong interleaved walk could hide behind the second walk that a wrong guess gets.
func TestInterleavedWalkGoesOnPastItsWindowAndItsTurns(t *testing.T) {
	samples := slices.Concat(make([][]int64, 3*chainTurns), [][]int64{make([]int64, chainWindow/2)}, zipfSamples(10_000, 5, 1))
	for _, v := range variants {
		r := v.onDisk(t, samples)
		middle := r.headerSize() + lengthSize*(chainTurns+1)
		var advanced int64
		got, err := r.walkInterleaved(t.Context(), []int64{r.headerSize(), middle, r.file.Size()}, func(n int64) { advanced += n })
		if err != nil {
			t.Fatal(err)
		}
		var lengths []int64
		for _, s := range got {
			for i := range s.index.Len() {
				_, length := s.index.Span(i)
				lengths = append(lengths, length)
			}
		}
		if !slices.EqualFunc(lengths, samples, func(n int64, ids []int64) bool { return n == int64(len(ids)) }) {
			t.Errorf("%s: the %d lengths are not those of the %d samples", v.magic, len(lengths), len(samples))
		}
		if got[0].end != middle || got[1].end != r.file.Size() || advanced != r.file.Size()-r.headerSize() {
			t.Errorf("%s: ends at %d and %d after reporting %d bytes", v.magic, got[0].end, got[1].end, advanced)
		}
	}
}

func TestWalksStopWhenCancelled(t *testing.T) {
	r := variants[0].onDisk(t, make([][]int64, 8*chainTurns))
	for _, chainsPerTask := range []int{0, 2} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := r.walkBetween(ctx, []int64{r.headerSize(), r.file.Size()}, chainsPerTask, func(int64) { cancel() })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%d chains: got %v", chainsPerTask, err)
		}
	}
}

// A wrong guess changes no answer, but has its stretch read twice.
func TestGuessesFindRecords(t *testing.T) {
	const tokens = 1_500_000
	for name, samples := range map[string][][]int64{
		"short":           zipfSamples(tokens, 20, 0.8),
		"documents":       zipfSamples(tokens, 1200, 1),
		"packed":          zipfSamples(tokens, 2048, 0),
		"long then short": slices.Concat(zipfSamples(sampledBytes/2, 4096, 0), zipfSamples(tokens, 50, 0.8)),
	} {
		for _, v := range variants {
			t.Run(fmt.Sprint(name, " ", v.magic), func(t *testing.T) {
				r := v.onDisk(t, samples)
				records := []int64{r.headerSize()}
				for i, ids := range samples {
					records = append(records, records[i]+int64(lengthSize+len(ids)*v.dtype.Size()))
				}
				bounds, err := r.guessBounds(t.Context(), 5)
				if err != nil {
					t.Fatal(err)
				}
				for _, guess := range bounds {
					if !slices.Contains(records, guess) {
						t.Errorf("no record starts at %d", guess)
					}
				}
			})
		}
	}
}
