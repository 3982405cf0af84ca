package storage

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncIfOpenForWriting flushes a file that some process may be writing
// through a mapping, as np.memmap does. Only the first write to a clean page
// changes the file's times, so later ones would go unnoticed. A read lease is
// refused exactly while there is a writer, which spares finished files the wait.
func syncIfOpenForWriting(file *os.File) {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	} else if errors.Is(err, unix.EAGAIN) {
		_ = unix.Fdatasync(int(file.Fd()))
	}
}
