package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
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
}

func (e element) lanes() int { return vectorBytes / e.size }

// vectors returns the number of registers that a group fills.
func (e element) vectors() int { return group / e.lanes() }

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
	int32s = element{name: "Int32", size: 4, min: binary(VPMINSD), max: binary(VPMAXSD), mayEqual: binary(VPCMPEQD)}
	int64s = element{
		name: "Int64", size: 8, mayEqual: binary(VPCMPEQQ),
		min: func(a, b, out Op) { ifGreater(a, b, b, a, out) },
		max: func(a, b, out Op) { ifGreater(a, b, a, b, out) },
	}
)

// ifGreater sets each 64-bit lane of out to yes where a > b, and elsewhere to no.
func ifGreater(a, b, yes, no, out Op) {
	greater := YMM()
	VPCMPGTQ(b, a, greater)
	VBLENDVPD(greater, yes, no, out)
}
