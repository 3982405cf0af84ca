package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// minMax returns the least and greatest elements in the low bits of its results.
// VMINPS and its kin drop NaN, so a mask of the NaNs seen is ORed in at the
// end: all ones is itself a NaN.
func minMax(e element) {
	function("minMax"+e.name, "func(src *byte, n int) (lo, hi uint64)")
	src, nans, flip := arrayOf("src", e.size), zero(), e.flipper()
	first := func() reg.VecVirtual { return flip(load(src.at(0))) }
	los, his := []reg.VecVirtual{first(), first()}, []reg.VecVirtual{first(), first()}
	loopBy(e.perLine(), func() {
		line := []reg.VecVirtual{first(), flip(load(src.at(e.lanes())))}
		for i, x := range line {
			e.min(x, los[i], los[i])
			e.max(x, his[i], his[i])
		}
		if e.compare != nil {
			e.compare(unordered, line[0], line[1], line[0])
			VPOR(line[0], nans, nans)
		}
	}, src)
	nans = reduce(VPOR, e.size, nans)
	for i, v := range []reg.VecVirtual{reduce(e.min, e.size, los...), reduce(e.max, e.size, his...)} {
		result := GP64()
		VPOR(nans, flip(v), v)
		VMOVQ(v.AsX(), result)
		Store(result, ReturnIndex(i))
	}
	finish()
}

// minMaxEach widens each pair of bounds to hold its element. A bound that is
// NaN stays so, because VMINPS returns its first operand when either is NaN.
func minMaxEach(e element) {
	function("minMaxEach"+e.name, "func(lo, hi, src *byte, n int)")
	lo, hi, src, flip := arrayOf("lo", e.size), arrayOf("hi", e.size), arrayOf("src", e.size), e.flipper()
	loopBy(e.perLine(), func() {
		for _, i := range []int{0, e.lanes()} {
			x, least, greatest := flip(load(src.at(i))), flip(load(lo.at(i))), flip(load(hi.at(i)))
			e.min(least, x, least)
			e.max(greatest, x, greatest)
			if e.compare != nil {
				e.compare(unordered, x, x, x)
				VPOR(x, least, least)
				VPOR(x, greatest, greatest)
			}
			VMOVDQU(flip(least), lo.at(i))
			VMOVDQU(flip(greatest), hi.at(i))
		}
	}, src, lo, hi)
	finish()
}

// skipUnequal passes over elements that differ from the one in the low bits of
// value, two cache lines a turn. Separators in a stream of tokens come every
// few hundred, so it stops at the very element, and with no further branch.
func skipUnequal(e element) {
	function("skipUnequal"+e.name, "func(src *byte, n int, value uint64) (skipped int)")
	src, n, value, skipped := Load(Param("src"), GP64()), Load(Param("n"), GP64()), YMM(), GP64()
	VMOVQ(Load(Param("value"), GP64()), value.AsX())
	map[int]func(...Op){1: VPBROADCASTB, 2: VPBROADCASTW, 4: VPBROADCASTD, 8: VPBROADCASTQ}[e.size](value.AsX(), value)
	XORQ(skipped, skipped)
	ANDQ(I32(-2*e.perLine()), n)
	JZ(LabelRef("done"))

	Label("loop")
	same, some := []reg.VecVirtual{YMM(), YMM(), YMM(), YMM()}, zero()
	for i, v := range same {
		e.mayEqual(Mem{Base: src, Index: skipped, Scale: uint8(e.size), Disp: i * vectorBytes}, value, v)
		VPOR(v, some, some)
	}
	VPTEST(some, some)
	JNZ(LabelRef("found"))
	ADDQ(U32(2*e.perLine()), skipped)
	CMPQ(skipped, n)
	JL(LabelRef("loop"))
	JMP(LabelRef("done"))

	Label("found")
	bytesBefore := func(a, b reg.VecVirtual) reg.GPVirtual {
		low, high := GP64(), GP64()
		VPMOVMSKB(a, low.As32())
		VPMOVMSKB(b, high.As32())
		SHLQ(U8(vectorBytes), high)
		ORQ(high, low)
		TZCNTQ(low, low) // It sets the carry if there is no match.
		return low
	}
	second := bytesBefore(same[2], same[3])
	ADDQ(U8(cacheLine), second)
	first := bytesBefore(same[0], same[1])
	CMOVQCS(second, first)
	SHRQ(U8(bits.TrailingZeros(uint(e.size))), first)
	ADDQ(first, skipped)
	Label("done")
	Store(skipped, Return("skipped"))
	finish()
}
