// Gen writes the AVX2 assembly of package kernel. It is a module of its own so
// that laltweb does not depend on avo.
//
// Every kernel takes addresses as *byte and a count n, which is a positive
// multiple of its group: a cache line for extremes, 32 for dots and 16 for the
// rest. None needs aligned data.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// group is the number of elements in one turn of a loop.
	group = 16
	// vectorBytes is the width of a register.
	vectorBytes = 32
	cacheLine   = 64
	// readAhead is how far loops prefetch. The processor's own prefetcher stops
	// at the end of each page of a mapped file.
	readAhead = 4096
)

func main() {
	ConstraintExpr("!purego")
	conversions()
	narrow()
	for _, size := range []int{1, 2, 4, 8} {
		gather(size)
	}
	for _, e := range elements {
		minMax(e)
		minMaxEach(e)
		skipUnequal(e)
	}
	for _, e := range []element{float32s, float64s} {
		moments(e)
		momentsEach(e)
		addEach(e)
		countNonFinite(e)
	}
	dots("Float32", 4, func(src, out Op) { VMOVUPS(src, out) })
	dots("Float16", 2, widenFloat16)
	dots("BFloat16", 2, widenBFloat16)
	markRuns()
	skipAbove()
	skipCommon()
	hashShingles()
	Generate()
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

// An array is a parameter that the loop steps through.
type array struct {
	base reg.Register
	size int
	// passing keeps the array from displacing others in the processor's cache.
	passing bool
}

func arrayOf(param string, size int) array {
	return array{base: Load(Param(param), GP64()), size: size}
}

// at returns the address of element i of the current group.
func (a array) at(i int) Mem { return Mem{Base: a.base, Disp: i * a.size} }

// prefetch asks for as many elements as are in a group, well ahead of it.
func (a array) prefetch(group int) {
	emit, distance := PREFETCHT0, readAhead
	if a.passing {
		emit, distance = PREFETCHNTA, readAhead*3/2
	}
	for line := 0; line < group*a.size; line += cacheLine {
		emit(a.at(0).Offset(distance + line))
	}
}

// loop emits body for each group of src, and steps the other arrays with it.
func loop(body func(), src array, others ...array) { loopBy(group, body, src, others...) }

func loopBy(group int, body func(), src array, others ...array) {
	left := Load(Param("n"), GP64())
	Label("loop")
	src.prefetch(group)
	body()
	for _, a := range append(others, src) {
		ADDQ(U32(group*a.size), a.base)
	}
	SUBQ(U8(group), left)
	JG(LabelRef("loop"))
}

func zero() reg.VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

func zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = zero()
	}
	return vectors
}

func load(from Mem) reg.VecVirtual {
	v := YMM()
	VMOVDQU(from, v)
	return v
}

// repeated returns a register with bits in each 64-bit lane.
func repeated(bits uint64) reg.VecVirtual {
	r, v := GP64(), YMM()
	MOVQ(U64(bits), r)
	VMOVQ(r, v.AsX())
	VPBROADCASTQ(v.AsX(), v)
	return v
}

func repeatedFloat(x float64) reg.VecVirtual { return repeated(math.Float64bits(x)) }

// An instruction has two inputs and an output.
type instruction func(a, b, out Op)

func binary(emit func(...Op)) instruction { return func(a, b, out Op) { emit(a, b, out) } }

// reduce combines all the lanes of vectors into the first lane of the result.
func reduce(combine instruction, laneBytes int, vectors ...reg.VecVirtual) reg.VecVirtual {
	total, other := vectors[0], YMM()
	for _, v := range vectors[1:] {
		combine(v, total, total)
	}
	VPERM2I128(U8(1), total, total, other)
	combine(other, total, total)
	for shift := 8; shift >= laneBytes; shift /= 2 {
		VPSRLDQ(U8(shift), total, other)
		combine(other, total, total)
	}
	return total
}
