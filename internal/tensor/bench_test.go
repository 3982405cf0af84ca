package tensor

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// benchTensor has 128 MiB, which is more than a processor caches.
func benchTensor(b *testing.B, dtype DType) *Tensor {
	const size, cols = 128 << 20, 1024
	halves := make([]uint16, size/2)
	for i := range halves {
		halves[i] = 0x3c00 | uint16(rand.Uint32())&0x83ff // Every float type reads these as ordinary numbers.
	}
	return plain(b, dtype, halves, int64(size/cols/dtype.Size()), cols)
}

func BenchmarkFold(b *testing.B) {
	for _, dtype := range []DType{Float32, BFloat16, Uint16, Int64} {
		t := benchTensor(b, dtype)
		for _, ops := range [][]Op{{Sum}, {Max}, {ArgMax}, {Sum, Min, Max, ArgMax, Std}} {
			all, strided := mustSelect(b, t, ""), mustSelect(b, t, ":,::2")
			for name, fold := range map[string]func() (Folded, error){
				"whole":   func() (Folded, error) { return all.Fold(b.Context(), ops) },
				"strided": func() (Folded, error) { return strided.Fold(b.Context(), ops) },
				"axis0":   func() (Folded, error) { return all.FoldAlong(b.Context(), ops, 0) },
				"axis1":   func() (Folded, error) { return all.FoldAlong(b.Context(), ops, 1) },
			} {
				b.Run(fmt.Sprint(dtype, "/", ops, "/", name), func(b *testing.B) {
					b.SetBytes(t.Size())
					for b.Loop() {
						if _, err := fold(); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}

func BenchmarkNearest(b *testing.B) {
	for _, dtype := range []DType{Float32, BFloat16} {
		t := benchTensor(b, dtype)
		b.Run(dtype.String(), func(b *testing.B) {
			b.SetBytes(t.Size())
			for b.Loop() {
				if _, _, err := t.Nearest(b.Context(), 5, 10); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
