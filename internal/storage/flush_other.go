//go:build !linux

package storage

import "os"

// cleanIfOpenForWriting does nothing where there is no way to ask about writers.
func cleanIfOpenForWriting(*os.File) {}
