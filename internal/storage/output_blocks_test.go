package storage

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOutputOfAnySizeIsWrittenExactly(t *testing.T) {
	data := make([]byte, 3*outputBlockSize+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{0, outputBlockSize - 1, outputBlockSize, outputBlockSize*3/2 + 1, len(data)} {
		write := func(out io.Writer) (err error) {
			for chunk := range slices.Chunk(data[:size], outputBlockSize/3+1) {
				_, err = out.Write(chunk)
			}
			return err
		}
		folder := t.TempDir()
		if err := (Output{Folder: folder, Files: []OutputFile{{"a", write}}}).Write(); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(filepath.Join(folder, "a")); err != nil || !bytes.Equal(got, data[:size]) {
			t.Errorf("%d bytes came back as %d others: %v", size, len(got), err)
		}
	}
}

func TestAFailedBlockFailsTheFile(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "a"))
	if err != nil {
		t.Fatal(err)
	}
	file.Close()
	w := newBlockWriter(file, "a", make([]byte, 2*outputBlockSize))
	defer w.release()
	_, _ = w.Write(make([]byte, outputBlockSize))
	if err := w.finish(); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
