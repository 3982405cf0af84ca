package parquet

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/rle"

	"laltweb/internal/format/columnar"
)

func TestLookUpAnyStretch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 18 {
		dictionary := make([]int32, 1<<width)
		for i := range dictionary {
			dictionary[i] = int32(-i)
		}
		var indices []int32
		for range 60 {
			indices = append(indices, slices.Repeat([]int32{random.Int32N(1 << width)}, random.IntN(40))...)
			for range random.IntN(2 * unpackBatch) {
				indices = append(indices, random.Int32N(1<<width))
			}
		}
		data, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(nil, indices)
		if err != nil {
			t.Fatal(err)
		}
		runs, err := newHybrid(slices.Grow(data, columnar.Padding), uint(width), int64(len(indices)))
		if err != nil {
			t.Fatal(err)
		}
		for range 50 {
			first := random.IntN(len(indices))
			got := make([]int32, random.IntN(min(3000, len(indices)-first))+1)
			err := lookUp(runs, got, dictionary, int64(first))
			if err != nil || !slices.EqualFunc(got, indices[first:][:len(got)], func(value, index int32) bool { return value == -index }) {
				t.Fatalf("width %d, %d values from %d: %v", width, len(got), first, err)
			}
			values := slices.Collect(runs.values(int64(first), int64(len(got))))
			if !slices.EqualFunc(values, indices[first:][:len(got)], func(value uint32, index int32) bool { return int32(value) == index }) {
				t.Fatalf("width %d: the %d indices from %d are wrong", width, len(got), first)
			}
		}
	}
}

// A row may go on in the next page. Levels are spelled as bit-packed groups (3) and repeats (2n).
func TestRowsAcrossPages(t *testing.T) {
	w := listIndexer{Chunk: &columnar.Chunk{}, leaf: &leaf{depth: 1, inList: 2, present: 3}, rows: 5}
	if values, err := w.addRows([]byte{3, 0b00010}, []byte{3, 0b01_00_11_11, 0b11}, 5); values != 3 || err != nil {
		t.Fatal(values, err)
	}
	if values, err := w.addRows([]byte{2 * 40, 1, 2 * 1, 0}, []byte{2 * 41, 3}, 41); values != 41 || err != nil {
		t.Fatal(values, err)
	}
	if want := []int64{2, 0, 0, 41, 1}; !slices.Equal(w.Lengths, want) || !w.NullRows {
		t.Fatalf("the lengths are %v, want %v", w.Lengths, want)
	}
	if _, err := w.addRows([]byte{2, 1}, []byte{2, 2}, 1); !errors.Is(err, columnar.ErrNullValue) || len(w.Lengths) != 4 {
		t.Fatalf("a null that continues the last row leaves %v: %v", w.Lengths, err)
	}
}
