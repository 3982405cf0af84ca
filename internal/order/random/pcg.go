package random

import "math/bits"

// The halves of PCG64's multiplier.
const pcgMultiplierHigh, pcgMultiplierLow = 0x2360ed051fc65da4, 0x4385df649fccf645

type uint128 struct{ high, low uint64 }

func (a uint128) add(b uint128) uint128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	return uint128{a.high + b.high + carry, low}
}

// A PCG64 is numpy's default generator.
type PCG64 struct {
	state, increment uint128
	// spare is the unused high half of the last output, if hasSpare.
	spare    uint32
	hasSpare bool
}

// NewPCG64 seeds a generator as numpy does, through its SeedSequence.
func NewPCG64(seed uint64) *PCG64 {
	q := seedSequence(seed)
	g := &PCG64{increment: uint128{q[2]<<1 | q[3]>>63, q[3]<<1 | 1}}
	g.state = g.increment.add(uint128{q[0], q[1]})
	g.advance()
	return g
}

func (g *PCG64) advance() {
	high, low := bits.Mul64(g.state.low, pcgMultiplierLow)
	high += g.state.high*pcgMultiplierLow + g.state.low*pcgMultiplierHigh
	g.state = uint128{high, low}.add(g.increment)
}

// Uint64 returns one output.
func (g *PCG64) Uint64() uint64 {
	g.advance()
	return bits.RotateLeft64(g.state.high^g.state.low, -int(g.state.high>>58))
}

// Fill implements [Generator]. An output gives two draws, its low half first.
func (g *PCG64) Fill(draws []uint32) {
	for i := range draws {
		if g.hasSpare {
			draws[i] = g.spare
		} else {
			output := g.Uint64()
			draws[i], g.spare = uint32(output), uint32(output>>32)
		}
		g.hasSpare = !g.hasSpare
	}
}

// seedSequence spreads a seed over 256 bits.
func seedSequence(seed uint64) (state [4]uint64) {
	hashIn, hashOut := scrambler(0x43b0d7e5, 0x931e8875), scrambler(0x8b51f9dd, 0x58f38ded)
	pool := [4]uint32{uint32(seed), uint32(seed >> 32)}
	for i := range pool {
		pool[i] = hashIn(pool[i])
	}
	for from := range pool {
		for to := range pool {
			if from != to {
				mixed := 0xca01f9dd*pool[to] - 0x4973f715*hashIn(pool[from])
				pool[to] = mixed ^ mixed>>16
			}
		}
	}
	for i := range 2 * len(state) {
		state[i/2] |= uint64(hashOut(pool[i%len(pool)])) << (32 * (i % 2))
	}
	return state
}

// scrambler returns a hash function whose constant changes with each call.
func scrambler(constant, multiplier uint32) func(uint32) uint32 {
	return func(word uint32) uint32 {
		word ^= constant
		constant *= multiplier
		word *= constant
		return word ^ word>>16
	}
}
