package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// dotGroup gives dots enough sums that none waits for its last addition.
const dotGroup = 2 * group

// dots multiplies each row by query and by itself, in float32, and stores the
// two sums. After n elements it moves by back, which is not positive, and takes
// the row's last group. In that, mask has zeros for the elements already taken.
func dots(name string, size int, widen widening) {
	function("dots"+name, "func(dst, query, src, mask *byte, n, back, rows int)")
	dst, src, mask := arrayOf("dst", 4), arrayOf("src", size), arrayOf("mask", 4)
	src.passing = true
	back, rows := Load(Param("back"), GP64()), Load(Param("rows"), GP64())
	Label("row")
	query, lanes := arrayOf("query", 4), float32s.lanes()
	products, squares := zeros(dotGroup/lanes), zeros(dotGroup/lanes)
	add := func(masked bool) {
		for i := range products {
			x := YMM()
			if widen(src.at(i*lanes), x); masked {
				VANDPS(mask.at(i*lanes), x, x)
			}
			VFMADD231PS(query.at(i*lanes), x, products[i])
			VFMADD231PS(x, x, squares[i])
		}
	}
	loopBy(dotGroup, func() { add(false) }, src, query)
	for _, a := range []array{src, query} {
		LEAQ(Mem{Base: a.base, Index: back, Scale: uint8(a.size)}, a.base)
	}
	src.prefetch(dotGroup)
	add(true)
	for i, sums := range [][]reg.VecVirtual{products, squares} {
		VMOVSS(reduce(binary(VADDPS), 4, sums...).AsX(), dst.at(i))
	}
	LEAQ(dst.at(2), dst.base)
	LEAQ(src.at(dotGroup), src.base)
	DECQ(rows)
	JG(LabelRef("row"))
	finish()
}
