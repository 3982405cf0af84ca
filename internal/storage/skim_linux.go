package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

// isCached reads a byte unless that means waiting. Network filesystems refuse
// to try. mincore would not do: it claims every page of a read-only file.
func isCached(file *os.File, offset int64) bool {
	n, _ := unix.Preadv2(int(file.Fd()), [][]byte{{0}}, offset, unix.RWF_NOWAIT)
	return n == 1
}

// release takes an extent of a mapping out of the page tables, along with the
// pages before it that a fault may have mapped too. They stay in the page cache.
func release(data []byte, e Extent) {
	const hugePage = 2 << 20
	_ = unix.Madvise(data[e.Offset&^(hugePage-1):e.Offset+e.Length], unix.MADV_DONTNEED)
}
