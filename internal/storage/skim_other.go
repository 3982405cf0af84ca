//go:build !linux

package storage

import "os"

// isCached says no where there is no way to ask.
func isCached(*os.File, int64) bool { return false }

func release([]byte, Extent) {}
