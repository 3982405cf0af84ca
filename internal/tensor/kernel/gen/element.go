package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS and VCMPPD.
const (
	equal            = 0
	unordered        = 3
	equalOrUnordered = 8
)

// An element is a type and the instructions that work on it.
type element struct {
	name     string
	size     int
	min, max instruction
	// compare and toFloat64 are nil for integers.
	compare   func(predicate uint8, a, b, out Op)
	toFloat64 widening
	// mayEqual is also true where either side is NaN.
	mayEqual instruction
	// infinity is the bits of +Inf and magnitude all but the sign, repeated to fill 64 bits.
	infinity, magnitude uint64
	// bias is XORed into elements so that they order as min and max expect.
	bias uint64
}

func (e element) lanes() int { return vectorBytes / e.size }

// perLine returns the elements in a cache line, which fill two registers.
func (e element) perLine() int { return cacheLine / e.size }

var (
	float32s = element{
		name: "Float32", size: 4, min: binary(VMINPS), max: binary(VMAXPS),
		compare:   func(predicate uint8, a, b, out Op) { VCMPPS(U8(predicate), a, b, out) },
		toFloat64: func(src, out Op) { VCVTPS2PD(src, out) },
		mayEqual:  func(a, b, out Op) { VCMPPS(U8(equalOrUnordered), a, b, out) },
		infinity:  0x7f800000_7f800000, magnitude: 0x7fffffff_7fffffff,
	}
	float64s = element{
		name: "Float64", size: 8, min: binary(VMINPD), max: binary(VMAXPD),
		compare:   func(predicate uint8, a, b, out Op) { VCMPPD(U8(predicate), a, b, out) },
		toFloat64: func(src, out Op) { VMOVUPD(src, out) },
		mayEqual:  func(a, b, out Op) { VCMPPD(U8(equalOrUnordered), a, b, out) },
		infinity:  0x7ff00000_00000000, magnitude: 0x7fffffff_ffffffff,
	}
	elements = []element{
		{name: "Uint8", size: 1, min: binary(VPMINUB), max: binary(VPMAXUB), mayEqual: binary(VPCMPEQB)},
		{name: "Int8", size: 1, min: binary(VPMINSB), max: binary(VPMAXSB), mayEqual: binary(VPCMPEQB)},
		{name: "Uint16", size: 2, min: binary(VPMINUW), max: binary(VPMAXUW), mayEqual: binary(VPCMPEQW)},
		{name: "Int16", size: 2, min: binary(VPMINSW), max: binary(VPMAXSW), mayEqual: binary(VPCMPEQW)},
		{name: "Uint32", size: 4, min: binary(VPMINUD), max: binary(VPMAXUD), mayEqual: binary(VPCMPEQD)},
		{name: "Int32", size: 4, min: binary(VPMINSD), max: binary(VPMAXSD), mayEqual: binary(VPCMPEQD)},
		{name: "Uint64", size: 8, min: minInt64, max: maxInt64, mayEqual: binary(VPCMPEQQ), bias: 1 << 63},
		{name: "Int64", size: 8, min: minInt64, max: maxInt64, mayEqual: binary(VPCMPEQQ)},
		float32s, float64s,
	}
)

// flipper returns a function that applies or removes the bias, in place.
func (e element) flipper() func(reg.VecVirtual) reg.VecVirtual {
	if e.bias == 0 {
		return func(v reg.VecVirtual) reg.VecVirtual { return v }
	}
	bias := repeated(e.bias)
	return func(v reg.VecVirtual) reg.VecVirtual { VPXOR(bias, v, v); return v }
}

func minInt64(a, b, out Op) { ifGreater(a, b, b, a, out) }
func maxInt64(a, b, out Op) { ifGreater(a, b, a, b, out) }

// ifGreater sets each 64-bit lane of out to yes where a > b, and elsewhere to no.
func ifGreater(a, b, yes, no, out Op) {
	greater := YMM()
	VPCMPGTQ(b, a, greater)
	VBLENDVPD(greater, yes, no, out)
}
