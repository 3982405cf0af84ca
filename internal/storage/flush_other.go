//go:build !linux

package storage

import "os"

// syncIfOpenForWriting does nothing where there is no way to ask about writers.
func syncIfOpenForWriting(*os.File) {}
