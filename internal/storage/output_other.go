//go:build !linux

package storage

import (
	"errors"
	"os"
)

func createUnnamed(string) (*draft, error) { return nil, errors.ErrUnsupported }

func startWriteback(*os.File, int64, int64) {}

func startDirect(*os.File) bool { return false }

func stopDirect(*os.File) error { return nil }

func allocateBlocks() (blocks []byte, free func()) { return make([]byte, 2*outputBlockSize), func() {} }

func exchange(_, _ string) error { return errors.ErrUnsupported }
