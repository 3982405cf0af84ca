package lorenzo

import (
	"encoding/binary"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// naiveSize codes one tile under one predictor, step by step as the format describes it.
func naiveSize(tile []int64, m mode) int {
	size := 0
	residuals := slices.Clone(tile)
	var sum int64
	for i := range residuals {
		residuals[i] -= tile[0]
		sum += residuals[i]
	}
	if m&centred != 0 {
		mean := sum / int64(len(tile))
		size += len(binary.AppendVarint(nil, mean))
		for i := range residuals {
			residuals[i] -= mean
		}
	}
	for range 1 + m&secondOrder {
		for i := len(residuals) - 1; i > 0; i-- {
			residuals[i] -= residuals[i-1]
		}
	}
	for block := range slices.Chunk(residuals, 32) {
		r := 0
		for _, v := range block {
			r = max(r, big.NewInt(v).BitLen())
		}
		if r >= 56 {
			size += 4 * 64
		} else if r > 0 {
			size += 4 * (r + 1)
		}
	}
	return size
}

func TestEachTileTakesItsCheapestPredictor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := anyValues.Draw(t, "values")
		want := countSize
		for tile := range slices.Chunk(values, tileLen) {
			least := min(naiveSize(tile, 0), naiveSize(tile, 1), naiveSize(tile, 2), naiveSize(tile, 3))
			if got := build(tile).Size() - entrySize - countSize; got != least {
				t.Fatalf("tile takes %d bytes, and %d under the best fixed predictor", got, least)
			}
			want += entrySize + least
		}
		if got := build(values).Size(); got != want {
			t.Fatalf("sequence takes %d bytes, and its tiles %d", got, want)
		}
	})
}

// Centring seldom wins on a tile that starts at 0, so force each mode in turn.
func TestEveryPredictorIsLossless(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := anyValues.Draw(t, "values")
		for m := range mode(numModes) {
			b := Builder{count: len(values)}
			for tile := range slices.Chunk(values, tileLen) {
				var encoder tileEncoder
				encoder.difference(tile)
				if got, want := encoder.size(m), naiveSize(tile, m); got != want {
					t.Fatalf("mode %d is rated at %d bytes, want %d", m, got, want)
				}
				b.addTile(&encoder, tile[0], m)
			}
			s, err := Load(b.Finish().Bytes())
			if err != nil {
				t.Fatal(err)
			}
			checkReads(t, s, values)
		}
	})
}

// centredTile is one that centring shrinks: a mean of -9 takes a bit off the 64.
var centredTile = append([]int64{0, 64, 65, 3, -1}, slices.Repeat([]int64{-10}, 251)...)

func TestChosenMode(t *testing.T) {
	for name, c := range map[string]struct {
		values []int64
		want   mode
	}{
		"constant": {slices.Repeat([]int64{7}, tileLen), 0},
		"zigzag":   {slices.Repeat([]int64{0, 100}, tileLen/2), 0},
		"ramp":     {offsets(tileLen, 512, 0), secondOrder},
		"overshot": {centredTile, secondOrder | centred},
	} {
		if got := build(c.values).entry(0).mode(); got != c.want {
			t.Errorf("%s: mode %d, want %d", name, got, c.want)
		}
	}
}

func TestBytesPerOffset(t *testing.T) {
	for _, c := range []struct{ mean, sigma, limit float64 }{
		{450, 1, 2}, {24, 1, 1.2}, {512, 0, 0.5}, {8192, 0, 0.5}, {1 << 22, 0, 0.5},
	} {
		values := offsets(300_000, c.mean, c.sigma)
		s := build(values)
		if got := float64(s.Size()) / float64(s.Len()); got > c.limit {
			t.Errorf("mean %v, sigma %v: %.2f bytes a value, want at most %v", c.mean, c.sigma, got, c.limit)
		}
		got := make([]int64, len(values))
		if s.Decode(got, 0); !slices.Equal(got, values) {
			t.Errorf("mean %v, sigma %v: values differ", c.mean, c.sigma)
		}
	}
}
