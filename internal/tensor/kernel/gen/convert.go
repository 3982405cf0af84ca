package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// A widening loads as many elements as fill one register once converted.
type widening func(src, out Op)

func widenFloat16(src, out Op)  { VCVTPH2PS(src, out) }
func widenBFloat16(src, out Op) { VPMOVZXWD(src, out); VPSLLD(U8(16), out, out) }

func conversions() {
	extend := func(emit func(...Op)) func() widening {
		return func() widening { return func(src, out Op) { emit(src, out) } }
	}
	toFloat32 := func(emit func(...Op)) func() widening {
		return func() widening { return func(src, out Op) { emit(src, out); VCVTDQ2PS(out, out) } }
	}
	conversion("uint16ToInt32", 2, 4, extend(VPMOVZXWD))
	conversion("uint16ToInt64", 2, 8, extend(VPMOVZXWQ))
	conversion("int32ToInt64", 4, 8, extend(VPMOVSXDQ))
	conversion("uint32ToInt64", 4, 8, extend(VPMOVZXDQ))
	conversion("uint8ToFloat32", 1, 4, toFloat32(VPMOVZXBD))
	conversion("int8ToFloat32", 1, 4, toFloat32(VPMOVSXBD))
	conversion("uint16ToFloat32", 2, 4, toFloat32(VPMOVZXWD))
	conversion("int16ToFloat32", 2, 4, toFloat32(VPMOVSXWD))
	conversion("float16ToFloat32", 2, 4, func() widening { return widenFloat16 })
	conversion("bfloat16ToFloat32", 2, 4, func() widening { return widenBFloat16 })
	conversion("int32ToFloat64", 4, 8, extend(VCVTDQ2PD))
	conversion("uint32ToFloat64", 4, 8, func() widening {
		lowHalves := lowHalvesToFloat64()
		return func(src, out Op) { VPMOVZXDQ(src, out); lowHalves(out, out) }
	})
	conversion("int64ToFloat64", 8, 8, int64ToFloat64)
	conversion("uint64ToFloat64", 8, 8, uint64ToFloat64)
}

// conversion emits a kernel. prepare loads its constants before the loop.
func conversion(name string, from, to int, prepare func() widening) {
	function(name, "func(dst, src *byte, n int)")
	dst, src, widen := arrayOf("dst", to), arrayOf("src", from), prepare()
	loop(func() {
		for i := 0; i < group; i += vectorBytes / to {
			v := YMM()
			widen(src.at(i), v)
			VMOVDQU(v, dst.at(i))
		}
	}, src, dst)
	finish()
}

// lowHalvesToFloat64 converts the unsigned low half of each 64-bit lane, for
// which AVX2 has no instruction: under the exponent of 2^52 it reads as 2^52 + x.
func lowHalvesToFloat64() widening {
	bias := repeatedFloat(1 << 52)
	return func(src, out Op) {
		VPBLENDD(U8(0b01010101), src, bias, out)
		VSUBPD(bias, out, out)
	}
}

// int64ToFloat64 computes high * 2^32 + low, which rounds once.
func int64ToFloat64() widening {
	lowHalves, scale := lowHalvesToFloat64(), repeatedFloat(1<<32)
	return func(src, out Op) {
		high := YMM()
		VPSHUFD(U8(0b11_01_11_01), src, high)
		VPERMQ(U8(0b10_00), high, high)
		VCVTDQ2PD(high.AsX(), high)
		lowHalves(src, out)
		VFMADD231PD(scale, high, out)
	}
}

func uint64ToFloat64() widening {
	lowHalves, scale := lowHalvesToFloat64(), repeatedFloat(1<<32)
	return func(src, out Op) {
		high := YMM()
		VPSHUFD(U8(0b11_11_01_01), src, high)
		lowHalves(high, high)
		lowHalves(src, out)
		VFMADD231PD(scale, high, out)
	}
}

// gather packs elements that lie stride bytes apart, with plain moves: the
// gather instructions have no narrow forms.
func gather(size int) {
	function(fmt.Sprint("gather", 8*size), "func(dst, src *byte, n, stride int)")
	dst, src, stride, left := arrayOf("dst", size), arrayOf("src", size), Load(Param("stride"), GP64()), Load(Param("n"), GP64())
	ahead, x := GP64(), GP64()
	IMUL3Q(U32(readAhead/8), stride, ahead)
	Label("loop")
	for i := range group {
		if i%4 == 0 {
			PREFETCHT0(src.at(0).Idx(ahead, 1))
		}
		switch size {
		case 1:
			MOVBLZX(src.at(0), x.As32())
			MOVB(x.As8(), dst.at(i))
		case 2:
			MOVWLZX(src.at(0), x.As32())
			MOVW(x.As16(), dst.at(i))
		case 4:
			MOVL(src.at(0), x.As32())
			MOVL(x.As32(), dst.at(i))
		default:
			MOVQ(src.at(0), x)
			MOVQ(x, dst.at(i))
		}
		ADDQ(stride, src.base)
	}
	ADDQ(U32(group*size), dst.base)
	SUBQ(U8(group), left)
	JG(LabelRef("loop"))
	RET()
}

// narrow keeps the low halves of int64s. A value fits if its high half only
// repeats the sign of its low half.
func narrow() {
	function("int64ToInt32", "func(dst, src *byte, n int) (fits bool)")
	dst, src, lost := arrayOf("dst", 4), arrayOf("src", 8), zero()
	loop(func() {
		for i := 0; i < group; i += 8 {
			a, b, low, high, sign := load(src.at(i)), load(src.at(i+4)), YMM(), YMM(), YMM()
			VSHUFPS(U8(0b10_00_10_00), b, a, low)
			VSHUFPS(U8(0b11_01_11_01), b, a, high)
			VPSRAD(U8(31), low, sign)
			VPXOR(sign, high, high)
			VPOR(high, lost, lost)
			VPERMQ(U8(0b11_01_10_00), low, low)
			VMOVDQU(low, dst.at(i))
		}
	}, src, dst)
	fits := GP8()
	VPTEST(lost, lost)
	SETEQ(fits)
	Store(fits, Return("fits"))
	finish()
}
