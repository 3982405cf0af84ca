package columnar

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

func TestCompanionsFollowTheColumnsPrefix(t *testing.T) {
	var fields []Field
	for _, name := range []string{"labels", "attention_mask", "input_ids", "chosen_input_ids", "chosen_labels", "tokens"} {
		fields = append(fields, Field{Name: name, Depth: 1, DType: tensor.Int32})
	}
	for column, want := range map[string][Roles]int{
		"input_ids": {2, 0, 1}, "chosen_input_ids": {3, 4, -1}, "tokens": {5, 0, 1}, "labels": {0, -1, 1},
	} {
		if got, _, err := choose(fields, column); got != want || err != nil {
			t.Errorf("%s: chose %v, want %v (%v)", column, got, want, err)
		}
	}
}

func compressible(random *rand.Rand, size int) []byte {
	data := []byte{0}
	for len(data) < size {
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, byte(random.Uint32()))
		}
		for back, n := 1+random.IntN(min(len(data), 1<<random.IntN(18))), random.IntN(100); n > 0; n-- {
			data = append(data, data[len(data)-back])
		}
	}
	return data[:size]
}

// The file is larger than the cache, so scans and look-ups take their different ways.
func TestSourceJoinsPagesAndStretchesOfTheFile(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	want, stored := compressible(random, 1<<20), make([]byte, cacheBudget)
	var chunks [Roles]Chunk
	chunk := &chunks[IDs]
	chunk.DType, chunk.Lengths = tensor.Uint8, []int64{int64(len(want))}
	for part := range slices.Chunk(want, 10_000) {
		at, size := int64(len(stored)), int64(len(part))
		if random.IntN(2) == 0 {
			stored = append(stored, part...)
			chunk.AddValues(InFile, at, size)
			continue
		}
		stored = append(stored, snappy.Encode(nil, append([]byte("skip"), part...))...)
		chunk.AddValues(chunk.AddPage(Page{Offset: at, Stored: int64(len(stored)) - at, Codec: Snappy, Size: 4 + size, Skip: 4}), 0, size)
	}
	builder, _ := NewBuilder([]Field{{Name: "ids", Depth: 1, DType: tensor.Uint8}}, "ids")
	layout, _ := builder.Finish(builder.Add(&chunks))
	file := storagetest.Memory(t, map[string][]byte{"f": stored}).File("f")
	columns, err := Columns(file, layout, DecodePlain)
	if err != nil {
		t.Fatal(err)
	}

	ranges := make([]storage.Range, 200)
	for i := range ranges {
		size := random.IntN(1 << random.IntN(19))
		ranges[i] = storage.Range{Offset: int64(random.IntN(len(want) - size)), Dst: make([]byte, size)}
	}
	if err := columns.IDs.Source.Gather(ranges); err != nil {
		t.Fatal(err)
	}
	for _, r := range ranges {
		scanned := make([]byte, len(r.Dst))
		err := columns.IDs.Source.ReadFull(scanned, r.Offset)
		if err != nil || !bytes.HasPrefix(want[r.Offset:], r.Dst) || !bytes.Equal(scanned, r.Dst) {
			t.Fatalf("%d bytes at %d are wrong (%v)", len(r.Dst), r.Offset, err)
		}
	}
	for size := range layout.Private {
		if _, err := Columns(file, &dataset.Layout{Private: layout.Private[:size]}, DecodePlain); err == nil {
			t.Fatalf("a table cut to %d bytes loads", size)
		}
	}
}

func TestAFailedReadIsNotDamage(t *testing.T) {
	builder, _ := NewBuilder([]Field{{Name: "ids", Depth: 1, DType: tensor.Uint8}}, "ids")
	chunks := [Roles]Chunk{{Err: &storage.ReadError{Name: "f", Err: storage.ErrChanged}}}
	if _, err := builder.Finish(builder.Add(&chunks)); !errors.Is(err, storage.ErrChanged) {
		t.Errorf("the error is %v", err)
	}
}

func TestCursorReadsAnyRange(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	data := compressible(random, 5*localReadAhead)
	cursor := Cursor{File: storagetest.Memory(t, map[string][]byte{"f": data}).File("f"), End: int64(len(data))}
	for range 1000 {
		size := random.IntN(2 << random.IntN(14))
		offset := random.IntN(len(data) - size + 1)
		if got, err := cursor.Read(int64(offset), int64(size)); err != nil || !bytes.Equal(got, data[offset:][:size]) {
			t.Fatalf("%d bytes at %d are wrong (%v)", size, offset, err)
		}
	}
}

func FuzzSnappyPrefix(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(snappy.Encode(nil, compressible(rand.New(rand.NewPCG(seed, 0)), 1<<(5*seed+2))))
	}
	f.Add([]byte("\x06\x04ab\x0f\x02\x00\x00\x00")) // A copy with a four-byte distance.
	f.Fuzz(func(t *testing.T, block []byte) {
		size, err := snappy.DecodedLen(block)
		if err != nil || size > 1<<20 {
			return
		}
		want, wantErr := snappy.DecodeStrict(nil, block)
		got, at, err := snappyPrefix(nil, block, 0, size/2)
		if err == nil {
			got, _, err = snappyPrefix(got, block, at, size)
		}
		if wantErr == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Errorf("got %d bytes that are not the library's %d (%v)", len(got), len(want), err)
		}
	})
}

func TestClaimedSizesAreNotAllocated(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	bomb := encoder.EncodeAll(make([]byte, 64<<20), nil)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, c := range []struct {
		codec  Codec
		stored []byte
		size   int64
	}{
		{Zstd, encoder.EncodeAll([]byte("short"), nil), MaxPageSize},
		{Zstd, bomb, 100},
		{Zstd, bomb, MaxPageSize + 1},
		{Snappy, []byte("\x80\x80\x80\x80\x04"), 100},
		{Snappy, []byte("\x80\x80\x80\x80\x04"), MaxPageSize},
		{LZ4Block, []byte("\x10a"), MaxPageSize},
	} {
		page := Page{Codec: c.codec, Stored: int64(len(c.stored)), Size: c.size}
		err := page.Check()
		if err == nil {
			_, err = page.load(storagetest.Memory(t, map[string][]byte{"f": c.stored}).File("f"), &Inflater{})
		}
		if err == nil {
			t.Errorf("%+v loads", page)
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 60<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestCache(t *testing.T) {
	c := newCache(10_000, 2, 100_000)
	var loads atomic.Int64
	get := func(page int64, size int) {
		_, _ = c.get(pageKey{page: page}, func() (Values, error) {
			if loads.Add(1); size == 0 {
				panic("corrupt")
			}
			return make(Plain, size), nil
		})
	}
	expect := func(what string, wantLoads int64, wantPages int) {
		if got := loads.Swap(0); got != wantLoads || c.entries.Len() != wantPages {
			t.Errorf("%s: %d loads and %d pages, want %d and %d", what, got, c.entries.Len(), wantLoads, wantPages)
		}
	}
	_ = Each(50, 8, func(i int) error { get(int64(i%5), 1000); return nil })
	expect("callers share loads", 5, 5)
	get(5, 0)
	get(5, 0)
	expect("failures are not kept", 2, 5)
	get(6, 8000)
	expect("the budget holds", 1, 2)
	get(7, 40_000)
	get(8, 40_000)
	expect("a few large pages stay", 2, 2)
	get(9, 70_000)
	expect("the ceiling holds", 1, 1)
}
