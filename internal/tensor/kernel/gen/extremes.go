package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// minMax writes the least and greatest elements. VMINPS and its kin drop NaN,
// so a mask of the NaNs seen is ORed in at the end: all ones is itself a NaN.
func minMax(e element) {
	function("minMax"+e.name, "func(lo, hi, src *byte, n int)")
	src, nans := arrayOf("src", e.size), zero()
	var los, his []reg.VecVirtual
	for range e.vectors() {
		los, his = append(los, load(src.at(0))), append(his, load(src.at(0)))
	}
	loop(func() {
		for i := 0; i < e.vectors(); i += 2 {
			a, b := load(src.at(i*e.lanes())), load(src.at((i+1)*e.lanes()))
			e.min(a, los[i], los[i])
			e.max(a, his[i], his[i])
			e.min(b, los[i+1], los[i+1])
			e.max(b, his[i+1], his[i+1])
			if e.compare != nil {
				e.compare(unordered, a, b, a)
				VPOR(a, nans, nans)
			}
		}
	}, src)
	nans = reduce(VPOR, e.size, nans)
	store := func(v reg.VecVirtual, param string) {
		VPOR(nans, v, v)
		if out := arrayOf(param, e.size).at(0); e.size == 4 {
			VMOVD(v.AsX(), out)
		} else {
			VMOVQ(v.AsX(), out)
		}
	}
	store(reduce(e.min, e.size, los...), "lo")
	store(reduce(e.max, e.size, his...), "hi")
	finish()
}

// minMaxEach widens each pair of bounds to hold its element. A bound that is
// NaN stays so, because VMINPS returns its first operand when either is NaN.
func minMaxEach(e element) {
	function("minMaxEach"+e.name, "func(lo, hi, src *byte, n int)")
	lo, hi, src := arrayOf("lo", e.size), arrayOf("hi", e.size), arrayOf("src", e.size)
	loop(func() {
		for i := 0; i < group; i += e.lanes() {
			x, least, greatest := load(src.at(i)), load(lo.at(i)), load(hi.at(i))
			e.min(least, x, least)
			e.max(greatest, x, greatest)
			if e.compare != nil {
				e.compare(unordered, x, x, x)
				VPOR(x, least, least)
				VPOR(x, greatest, greatest)
			}
			VMOVDQU(least, lo.at(i))
			VMOVDQU(greatest, hi.at(i))
		}
	}, src, lo, hi)
	finish()
}

// skipUnequal returns the start of the first group that may hold value, or n.
func skipUnequal(e element) {
	function("skipUnequal"+e.name, "func(value, src *byte, n int) (skipped int)")
	src, value, skipped := arrayOf("src", e.size), YMM(), GP64()
	if from := arrayOf("value", e.size).at(0); e.size == 4 {
		VPBROADCASTD(from, value)
	} else {
		VPBROADCASTQ(from, value)
	}
	XORQ(skipped, skipped)
	loop(func() {
		found := zero()
		for i := 0; i < group; i += e.lanes() {
			same := YMM()
			e.mayEqual(src.at(i), value, same)
			VPOR(same, found, found)
		}
		VPTEST(found, found)
		JNE(LabelRef("done"))
		ADDQ(U8(group), skipped)
	}, src)
	Label("done")
	Store(skipped, Return("skipped"))
	finish()
}

// skipUnequalUint16 finds the separators in a stream of tokens, which come every
// few hundred. So it takes four groups a turn, and stops at the very element.
func skipUnequalUint16() {
	const turn = 4 * group
	function("skipUnequalUint16", "func(value, src *byte, n int) (skipped int)")
	src, n, value, skipped := Load(Param("src"), GP64()), Load(Param("n"), GP64()), YMM(), GP64()
	VPBROADCASTW(arrayOf("value", 2).at(0), value)
	XORQ(skipped, skipped)
	ANDQ(I8(-turn), n)
	JZ(LabelRef("done"))

	Label("loop")
	// Each half of a turn yields a bit for each of its elements.
	bits := [2]reg.GPVirtual{GP64(), GP64()}
	for half, mask := range bits {
		a, b, at := YMM(), YMM(), Mem{Base: src, Index: skipped, Scale: 2, Disp: 2 * half * vectorBytes}
		VPCMPEQW(at, value, a)
		VPCMPEQW(at.Offset(vectorBytes), value, b)
		VPACKSSWB(b, a, a)
		VPERMQ(U8(0b11_01_10_00), a, a)
		VPMOVMSKB(a, mask.As32())
	}
	SHLQ(U8(32), bits[1])
	ORQ(bits[1], bits[0])
	JNZ(LabelRef("found"))
	ADDQ(U8(turn), skipped)
	CMPQ(skipped, n)
	JL(LabelRef("loop"))
	JMP(LabelRef("done"))

	Label("found")
	BSFQ(bits[0], bits[0])
	ADDQ(bits[0], skipped)
	Label("done")
	Store(skipped, Return("skipped"))
	finish()
}
