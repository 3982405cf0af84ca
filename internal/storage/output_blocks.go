package storage

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// outputBlockSize is a multiple of any disk's sector, and of a huge page.
const outputBlockSize = 4 << 20

// A blockWriter sends one block to the disk while the next is filled, so that the
// final sync has little left to wait for. On a local disk, whole blocks bypass the
// page cache: filling it takes longer than the disk does, and would evict the input.
type blockWriter struct {
	file *os.File
	// shown is the path that errors give.
	shown            string
	filling, sending []byte
	filled           int

	// sender's one goroutine owns the fields below while it runs.
	sender errgroup.Group
	offset int64
	direct bool
}

// newBlockWriter uses the memory of [allocateBlocks] until it is released.
func newBlockWriter(file *os.File, shown string, blocks []byte) *blockWriter {
	return &blockWriter{file: file, shown: shown, filling: blocks[:outputBlockSize], sending: blocks[outputBlockSize:][:outputBlockSize]}
}

func (w *blockWriter) Write(p []byte) (n int, err error) {
	for n < len(p) {
		copied := copy(w.filling[w.filled:], p[n:])
		if n, w.filled = n+copied, w.filled+copied; w.filled < outputBlockSize {
			break
		}
		if err := w.sender.Wait(); err != nil {
			return n, err
		}
		full := w.filling
		w.filling, w.sending, w.filled = w.sending, full, 0
		w.sender.Go(func() error { return w.send(full) })
	}
	return n, nil
}

func (w *blockWriter) send(block []byte) error {
	if w.offset == 0 {
		w.direct = startDirect(w.file)
	}
	_, err := w.file.WriteAt(block, w.offset)
	if w.direct && errors.Is(err, syscall.EINVAL) { // Some filesystems take the flag, and then refuse the write.
		err = w.writeCached(block)
	}
	if !w.direct {
		startWriteback(w.file, w.offset, int64(len(block)))
	}
	w.offset += int64(len(block))
	return cannotWrite(w.shown, err)
}

// writeCached writes through the page cache, which takes any length.
func (w *blockWriter) writeCached(data []byte) error {
	if w.direct {
		if err := stopDirect(w.file); err != nil {
			return err
		}
		w.direct = false
	}
	_, err := w.file.WriteAt(data, w.offset)
	return err
}

// finish writes all that is left. It does not sync.
func (w *blockWriter) finish() error {
	if err := w.sender.Wait(); err != nil {
		return err
	}
	const anySector = 64 << 10
	rest := w.filling[:w.filled]
	if aligned := len(rest) / anySector * anySector; w.direct && aligned > 0 {
		if err := w.send(rest[:aligned]); err != nil {
			return err
		}
		rest = rest[aligned:]
	}
	return cannotWrite(w.shown, w.writeCached(rest))
}

func (w *blockWriter) release() {
	_ = w.sender.Wait() // Only an export that has failed already gets here before finish.
}
