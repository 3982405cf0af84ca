//go:build !linux

package storage

func filesystemKindOf(string) filesystemKind { return otherFilesystem }
