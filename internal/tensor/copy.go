package tensor

import (
	"math/bits"
	"slices"

	"laltweb/internal/tensor/kernel"
)

// copyRegion copies elements of size bytes from their src places to their dst places.
func copyRegion(dst, src []byte, size int, r region) {
	switch size {
	case 1:
		copyElements(dst, src, r)
	case 2:
		copyElements(Cast[uint16](dst), Cast[uint16](src), r)
	case 4:
		copyElements(Cast[uint32](dst), Cast[uint32](src), r)
	default:
		copyElements(Cast[uint64](dst), Cast[uint64](src), r)
	}
}

func copyElements[T Number](dst, src []T, r region) {
	run := r.inner()
	across := slices.IndexFunc(r.dims, func(d dim) bool { return d.step.dst == 1 })
	switch {
	case run.step.src == 1 && run.step.dst == 1:
		r.walk(1, func(p place) { copy(dst[p.dst:], src[p.src:][:run.count]) })
	case run.step.dst == 1:
		r.walk(1, func(p place) { kernel.Gather(dst[p.dst:][:run.count], src[p.src:], int(run.step.src)) })
	case run.step.src == 1 && run.step.dst > 1 && across >= 0:
		rows := r.dims[across]
		r.dims = slices.Delete(slices.Clone(r.dims), across, across+1)
		r.walk(1, func(p place) {
			transpose(dst[p.dst:], int(run.step.dst), src[p.src:], int(rows.step.src), int(rows.count), int(run.count))
		})
	default:
		r.walk(1, func(p place) { copyRun(dst, src, p, run) })
	}
}

func copyRun[T Number](dst, src []T, p place, run dim) {
	for range run.count {
		dst[p.dst] = src[p.src]
		p.dst += run.step.dst
		p.src += run.step.src
	}
}

// swapBytes reverses the bytes of each element.
func swapBytes(data []byte, size int) {
	switch size {
	case 2:
		apply(Cast[uint16](data), bits.ReverseBytes16)
	case 4:
		apply(Cast[uint32](data), bits.ReverseBytes32)
	case 8:
		apply(Cast[uint64](data), bits.ReverseBytes64)
	}
}

func apply[T Number](values []T, change func(T) T) {
	for i, x := range values {
		values[i] = change(x)
	}
}
