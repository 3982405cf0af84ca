package random

const (
	stateWords = 624
	twistShift = 397
)

// An MT is the 32-bit Mersenne Twister, MT19937. It is numpy's RandomState,
// torch's CPU generator and llm.c's. A copy continues on its own.
type MT struct {
	state [stateWords]uint32
	next  int
}

// NewMT seeds a generator with the low 32 bits of seed.
func NewMT(seed uint64) *MT {
	g := &MT{next: stateWords}
	word := uint32(seed)
	for i := range g.state {
		g.state[i] = word
		word = 1812433253*(word^word>>30) + uint32(i+1)
	}
	return g
}

// Uint32 returns one draw.
func (g *MT) Uint32() uint32 {
	if g.next == stateWords {
		g.twist()
	}
	g.next++
	return temper(g.state[g.next-1])
}

// Fill implements [Generator].
func (g *MT) Fill(draws []uint32) {
	for len(draws) > 0 {
		if g.next == stateWords {
			g.twist()
		}
		words := g.state[g.next:min(stateWords, g.next+len(draws))]
		for i, word := range words {
			draws[i] = temper(word)
		}
		g.next, draws = g.next+len(words), draws[len(words):]
	}
}

// Skip discards n draws.
func (g *MT) Skip(n int64) {
	for n += int64(g.next); n > stateWords; n -= stateWords {
		g.twist()
	}
	g.next = int(n)
}

func (g *MT) twist() {
	s := &g.state
	for i := range stateWords - twistShift {
		s[i] = s[i+twistShift] ^ mix(s[i], s[i+1])
	}
	for i := stateWords - twistShift; i < stateWords-1; i++ {
		s[i] = s[i+twistShift-stateWords] ^ mix(s[i], s[i+1])
	}
	s[stateWords-1] = s[twistShift-1] ^ mix(s[stateWords-1], s[0])
	g.next = 0
}

func mix(word, following uint32) uint32 {
	return (word&0x80000000|following&0x7fffffff)>>1 ^ -(following&1)&0x9908b0df
}

func temper(word uint32) uint32 {
	word ^= word >> 11
	word ^= word << 7 & 0x9d2c5680
	word ^= word << 15 & 0xefc60000
	return word ^ word>>18
}
