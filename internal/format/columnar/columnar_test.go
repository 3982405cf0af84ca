package columnar

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"laltweb/internal/dataset"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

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
	want, stored := compressible(random, 1<<20), make([]byte, pagecache.WorkingSet)
	chunks := make([]Chunk, 1)
	chunk := &chunks[0]
	chunk.DType, chunk.Lengths = tensor.Uint8, []int64{int64(len(want))}
	for part := range slices.Chunk(want, 10_000) {
		at, size := int64(len(stored)), int64(len(part))
		if random.IntN(2) == 0 {
			stored = append(stored, part...)
			chunk.AddValues(InFile, at, size)
			continue
		}
		stored = append(stored, snappy.Encode(nil, append([]byte("skip"), part...))...)
		chunk.AddValues(chunk.AddPage(Page{Offset: at, Stored: int64(len(stored)) - at, Codec: Snappy, Size: 4 + size, Skip: 4, Values: size}), 0, size)
	}
	builder := NewBuilder([]dataset.Field{{Name: "ids", Depth: 1, DType: tensor.Uint8}}, []string{"ids"})
	layout, _ := builder.Finish(builder.Add(chunks))
	file := storagetest.Memory(t, map[string][]byte{"f": stored}).File("f")
	columns, _, err := OpenLists(file, layout, PlainDecoders)
	if err != nil {
		t.Fatal(err)
	}

	ranges := make([]storage.Range, 200)
	for i := range ranges {
		size := random.IntN(1 << random.IntN(19))
		ranges[i] = storage.Range{Offset: int64(random.IntN(len(want) - size)), Dst: make([]byte, size)}
	}
	if err := columns.Lists[0].Source.Gather(ranges); err != nil {
		t.Fatal(err)
	}
	var scans sync.WaitGroup // They hand pages and their memory to one another.
	for _, r := range ranges {
		scans.Go(func() {
			scanned := make([]byte, len(r.Dst))
			err := columns.Lists[0].Source.ReadFull(scanned, r.Offset)
			if err != nil || !bytes.HasPrefix(want[r.Offset:], r.Dst) || !bytes.Equal(scanned, r.Dst) {
				t.Errorf("%d bytes at %d are wrong (%v)", len(r.Dst), r.Offset, err)
			}
		})
	}
	scans.Wait()
	for size := range layout.Private {
		if _, _, err := OpenLists(file, &dataset.Layout{Lists: layout.Lists, Private: layout.Private[:size]}, PlainDecoders); err == nil {
			t.Fatalf("a table cut to %d bytes loads", size)
		}
	}
}

func TestAFailedReadIsNotDamage(t *testing.T) {
	builder := NewBuilder([]dataset.Field{{Name: "ids", Depth: 1, DType: tensor.Uint8}}, []string{"ids"})
	chunks := []Chunk{{Err: &storage.ReadError{Name: "f", Err: storage.ErrChanged}}}
	if _, err := builder.Finish(builder.Add(chunks)); !errors.Is(err, storage.ErrChanged) {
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
