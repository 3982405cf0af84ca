//go:build !linux

package random

func adviseHugePages([]byte) {}
