package random

import "unsafe"

// hugePage is the size from which a slice is worth backing with huge pages.
const hugePage = 2 << 20

// Allocate is make for a slice that will be shuffled. Each swap of a large one
// misses the TLB, unless it lies in huge pages.
func Allocate[T any](n int64) []T {
	items := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&items[0])), size))
	}
	return items
}
