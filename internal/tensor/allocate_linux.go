package tensor

import "golang.org/x/sys/unix"

// adviseHugePages is only a hint, so its failure is ignored.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
