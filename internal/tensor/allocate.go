package tensor

import "unsafe"

// hugePage is the size from which a slice is worth backing with huge pages.
const hugePage = 2 << 20

// Allocate is make for a large slice that will be shuffled or filled whole. In huge
// pages it takes fewer faults to fill, and a random access does not miss the TLB.
func Allocate[T any](n int64) []T {
	items := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(*new(T)); size >= hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&items[0])), size))
	}
	return items
}
