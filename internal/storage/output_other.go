//go:build !linux

package storage

import "errors"

func createUnnamed(string) (draft, error) { return draft{}, errors.ErrUnsupported }
