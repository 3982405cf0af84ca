package storage

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
)

// unpackedNoise returns a file that does not fit the scratch's memory, under a decoder that changes nothing.
func unpackedNoise(t *testing.T, store *Store) (u *Unpacked, want []byte, starts *atomic.Int64) {
	t.Helper()
	want = make([]byte, (memorySlots+8)*blockSize+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	path := filepath.Join(t.TempDir(), "noise")
	if err := os.WriteFile(path, want, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	file, _, err := store.Snapshot(t.Context()).Locate(path)
	if err != nil {
		t.Fatal(err)
	}
	starts = new(atomic.Int64)
	return file.Unpack(func(r io.Reader) (io.Reader, error) { starts.Add(1); return r, nil }), want, starts
}

func TestUnpackedReadsAnywhere(t *testing.T) {
	for name, c := range map[string]struct {
		folder string
		limit  int64
		once   bool
	}{
		"room for all": {t.TempDir(), 0, true},
		"little room":  {t.TempDir(), 2 * blockSize, false},
		"no disk":      {filepath.Join(os.DevNull, "none"), 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			store := NewStore()
			store.unpacking.scratch.place(c.folder, c.limit)
			u, want, starts := unpackedNoise(t, store)
			t.Setenv("TMPDIR", c.folder)
			var readers sync.WaitGroup
			for seed := range uint64(3) {
				readers.Go(func() {
					random := rand.New(rand.NewPCG(seed, 0))
					for range 20 {
						offset, got := random.IntN(len(want)), make([]byte, random.IntN(3*blockSize))
						n, err := u.ReadAt(got, int64(offset))
						wanted := want[offset:min(offset+len(got), len(want))]
						if !bytes.Equal(got[:n], wanted) || errors.Is(err, io.EOF) != (n < len(got)) {
							t.Errorf("%d bytes at %d: got %d, %v", len(got), offset, n, err)
						}
					}
				})
			}
			readers.Wait()
			if c.once && starts.Load() != 1 {
				t.Errorf("the file was decoded from its start %d times", starts.Load())
			}
			store.Close()
			if left, _ := os.ReadDir(c.folder); len(left) > 0 {
				t.Errorf("%v is left behind", left)
			}
		})
	}
}

func TestUnpackedServesWhatPrecedesDamage(t *testing.T) {
	u, want, _ := unpackedNoise(t, NewStore())
	const intact = blockSize + 3
	u.decode = func(r io.Reader) (io.Reader, error) {
		return io.MultiReader(io.LimitReader(r, intact), iotest.ErrReader(io.ErrUnexpectedEOF)), nil
	}
	for range 2 {
		got := make([]byte, 2*blockSize)
		if n, err := u.ReadAt(got, 0); !bytes.Equal(got[:n], want[:intact]) || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got %d bytes and %v", n, err)
		}
	}
}
