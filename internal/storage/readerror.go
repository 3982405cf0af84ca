package storage

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"
)

// A ReadError is a failure to get a file's bytes, as opposed to a fault in
// them. The next attempt may work, so what ended in one is never cached.
type ReadError struct {
	Name string
	Err  error
}

func (e *ReadError) Error() string {
	message := e.Name + ": " + withoutPath(e.Err).Error()
	switch {
	case outOfDescriptors(e.Err):
		return message + " (a limit of this machine, not a fault in the data; raise it with ulimit -n)"
	case isExhaustion(e.Err), errors.Is(e.Err, syscall.EIO):
		return message + " (a fault of this machine or its storage, not of the data)"
	}
	return message
}

func (e *ReadError) Unwrap() error { return e.Err }

// permanentCauses are the failures that only a change to the files will cure.
var permanentCauses = []error{fs.ErrPermission, fs.ErrNotExist, syscall.ENOTDIR, syscall.ELOOP}

// IsReadError reports whether err is a [ReadError], and so says nothing of the file's content.
func IsReadError(err error) bool {
	_, ok := errors.AsType[*ReadError](err)
	return ok
}

// IsTransient reports whether err is a failure to read that may not happen again.
func IsTransient(err error) bool {
	return IsReadError(err) && !slices.ContainsFunc(permanentCauses, func(cause error) bool { return errors.Is(err, cause) })
}

// IsUnavailable reports whether err is a fault of the machine, its disk or the
// network. The file may well be sound, so this is never to be reported as damage.
func IsUnavailable(err error) bool { return IsTransient(err) && !errors.Is(err, ErrChanged) }

// isExhaustion reports whether the machine ran out of descriptors or memory, which says nothing of any one file.
func isExhaustion(err error) bool {
	return outOfDescriptors(err) || errors.Is(err, syscall.ENOMEM) || errors.Is(err, syscall.ENOBUFS)
}
