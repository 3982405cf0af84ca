//go:build !linux

package storage

import (
	"errors"
	"os"
)

func createUnnamed(string) (*draft, error) { return nil, errors.ErrUnsupported }

func startWriteback(*os.File, int64, int64) {}
