//go:build !linux

package storage

func (*localFile) caching() Caching { return NotCached }

func release([]byte, Extent) {}
