package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// skipWhile counts the leading int32s for which test, given the place of eight
// of them, sets all bits of a lane. It stops at the very element.
func skipWhile(test func(at func(base reg.Register) Mem) reg.VecVirtual) {
	const lanes = vectorBytes / 4
	n, skipped, failed, second := Load(Param("n"), GP64()), GP64(), GP64(), GP64()
	XORQ(skipped, skipped)
	Label("loop")
	for i, passed := range []reg.GPVirtual{failed, second} {
		VMOVMSKPS(test(func(base reg.Register) Mem {
			return Mem{Base: base, Index: skipped, Scale: 4, Disp: i * vectorBytes}
		}), passed.As32())
	}
	SHLQ(U8(lanes), second)
	ORQ(second, failed)
	XORQ(U32(1<<group-1), failed)
	JNZ(LabelRef("found"))
	ADDQ(U8(group), skipped)
	CMPQ(skipped, n)
	JL(LabelRef("loop"))
	JMP(LabelRef("done"))
	Label("found")
	TZCNTQ(failed, failed)
	ADDQ(failed, skipped)
	Label("done")
	Store(skipped, Return("skipped"))
	finish()
}

func broadcast32(param string) reg.VecVirtual {
	v := YMM()
	VMOVD(Load(Param(param), GP32()), v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

// skipAbove passes over the elements that, with shift added, are above limit.
func skipAbove() {
	function("skipAboveInt32", "func(src *byte, n int, shift, limit int32) (skipped int)")
	src, shift, limit := Load(Param("src"), GP64()), broadcast32("shift"), broadcast32("limit")
	skipWhile(func(at func(reg.Register) Mem) reg.VecVirtual {
		v := YMM()
		VPADDD(at(src), shift, v)
		VPCMPGTD(limit, v, v)
		return v
	})
}

func skipCommon() {
	function("skipCommonInt32", "func(left, right *byte, n int) (skipped int)")
	left, right := Load(Param("left"), GP64()), Load(Param("right"), GP64())
	skipWhile(func(at func(reg.Register) Mem) reg.VecVirtual {
		v := load(at(left))
		VPCMPEQD(at(right), v, v)
		return v
	})
}
