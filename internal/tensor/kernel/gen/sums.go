package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// float64Lanes is the number of sums in a register.
const float64Lanes = vectorBytes / 8

func (e element) widened(src array, i int) reg.VecVirtual {
	x := YMM()
	e.toFloat64(src.at(i), x)
	return x
}

// moments sums the elements' differences from center, and their squares.
func moments(e element) {
	function("moments"+e.name, "func(src *byte, n int, center float64) (sum, squares float64)")
	src, center := arrayOf("src", e.size), YMM()
	VBROADCASTSD(Load(Param("center"), XMM()), center)
	sums, squares := zeros(group/float64Lanes), zeros(group/float64Lanes)
	loop(func() {
		for i := range sums {
			x := e.widened(src, i*float64Lanes)
			VSUBPD(center, x, x)
			VADDPD(x, sums[i], sums[i])
			VFMADD231PD(x, x, squares[i])
		}
	}, src)
	sum, square := reduce(binary(VADDPD), 8, sums...), reduce(binary(VADDPD), 8, squares...)
	VZEROUPPER()
	Store(sum.AsX(), Return("sum"))
	Store(square.AsX(), Return("squares"))
	RET()
}

// momentsEach is moments with a center and two sums for each element.
func momentsEach(e element) {
	function("momentsEach"+e.name, "func(sums, squares, centers, src *byte, n int)")
	sums, squares, centers := arrayOf("sums", 8), arrayOf("squares", 8), arrayOf("centers", 8)
	src := arrayOf("src", e.size)
	loop(func() {
		for i := 0; i < group; i += float64Lanes {
			x, sum := e.widened(src, i), YMM()
			VSUBPD(centers.at(i), x, x)
			VADDPD(sums.at(i), x, sum)
			VFMADD213PD(squares.at(i), x, x)
			VMOVUPD(sum, sums.at(i))
			VMOVUPD(x, squares.at(i))
		}
	}, src, sums, squares, centers)
	finish()
}

func addEach(e element) {
	function("addEach"+e.name, "func(sums, src *byte, n int)")
	sums, src := arrayOf("sums", 8), arrayOf("src", e.size)
	loop(func() {
		for i := 0; i < group; i += float64Lanes {
			x := e.widened(src, i)
			VADDPD(sums.at(i), x, x)
			VMOVUPD(x, sums.at(i))
		}
	}, src, sums)
	finish()
}

// countNonFinite subtracts masks, whose true lanes are -1, from the counts.
func countNonFinite(e element) {
	function("countNonFinite"+e.name, "func(src *byte, n int) (nans, infs uint32)")
	src, nans, infs := arrayOf("src", e.size), zero(), zero()
	infinity, magnitude := repeated(e.infinity), repeated(e.magnitude)
	loop(func() {
		for i := 0; i < group; i += e.lanes() {
			x, mask := YMM(), YMM()
			VPAND(src.at(i), magnitude, x)
			e.compare(unordered, x, x, mask)
			VPSUBD(mask, nans, nans)
			e.compare(equal, x, infinity, mask)
			VPSUBD(mask, infs, infs)
		}
	}, src)
	for i, counts := range []reg.VecVirtual{nans, infs} {
		total := GP32()
		VMOVD(reduce(binary(VPADDD), e.size, counts).AsX(), total)
		Store(total, ReturnIndex(i))
	}
	finish()
}
