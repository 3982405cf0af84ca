package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// markRuns writes n words, each for 64 places where the run may start. It
// compares them all with one element of the run after another, and looks after
// every third whether any place is left.
func markRuns() {
	const places, lanes = 64, vectorBytes / 4
	function("markRunsInt32", "func(marks, src, run *byte, length, n int)")
	marks, src, run := arrayOf("marks", 8), arrayOf("src", 4), arrayOf("run", 4)
	length, left := Load(Param("length"), GP64()), Load(Param("n"), GP64())
	word, compared := GP64(), GP64()
	alive := make([]reg.VecVirtual, places/lanes)
	for i := range alive {
		alive[i] = YMM()
	}
	compareNext := func() {
		want := YMM()
		VPBROADCASTD(run.at(0).Idx(compared, 4), want)
		for i, v := range alive {
			same := YMM()
			VPCMPEQD(src.at(i*lanes).Idx(compared, 4), want, same)
			VPAND(same, v, v)
		}
		INCQ(compared)
		CMPQ(compared, length)
	}

	Label("word")
	XORQ(word, word)
	XORQ(compared, compared)
	for _, v := range alive {
		VPCMPEQD(v, v, v)
	}
	Label("three")
	compareNext()
	JE(LabelRef("test"))
	compareNext()
	JE(LabelRef("test"))
	compareNext()
	Label("test")
	some := YMM()
	VPOR(alive[0], alive[1], some)
	for _, v := range alive[2:] {
		VPOR(v, some, some)
	}
	VPTEST(some, some)
	JE(LabelRef("store"))
	CMPQ(compared, length)
	JNE(LabelRef("three"))
	for i, v := range alive {
		bits := GP64()
		VMOVMSKPS(v, bits.As32())
		SHLQ(U8(i*lanes), bits)
		ORQ(bits, word)
	}
	Label("store")
	MOVQ(word, marks.at(0))
	ADDQ(U8(8), marks.base)
	ADDQ(U32(places*4), src.base)
	DECQ(left)
	JG(LabelRef("word"))
	finish()
}
