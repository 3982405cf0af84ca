// Package random reproduces, to the bit, the generators and shuffles of numpy,
// torch and llm.c. None of it is fit for anything but replaying them.
package random

import (
	"math/bits"
	"slices"

	"laltweb/internal/tensor"
)

// A Generator yields 32-bit draws.
type Generator interface {
	// Fill overwrites draws with the next ones.
	Fill(draws []uint32)
}

// batch is the number of swaps whose partners are drawn ahead. With their
// addresses known, the processor overlaps the cache misses of a large shuffle.
const batch = 16 << 10

// Shuffle is numpy's shuffle, for fewer than 2³² items. From the last item
// down, it masks a draw to the bit length of the position, draws again while
// that exceeds the position, and swaps the two.
func Shuffle[T any](g Generator, items []T) {
	// The draws do not depend on the items, so another goroutine makes them meanwhile.
	const ahead = 16
	batches := make(chan []uint32, ahead)
	go func() {
		defer close(batches)
		// Besides those in the channel, one is being filled and one used.
		var buffers [ahead + 2][]uint32
		for top, turn := len(items)-1, 0; top > 0; turn = (turn + 1) % len(buffers) {
			mask := uint32(1)<<bits.Len32(uint32(top)) - 1
			// Each position under this mask needs a draw at least, so none is left over.
			n := min(batch, top-int(mask>>1))
			buffers[turn] = slices.Grow(buffers[turn][:0], n)[:n]
			g.Fill(buffers[turn])
			partners := accept(buffers[turn], mask, uint32(top))
			batches <- partners
			top -= len(partners)
		}
	}()
	top := len(items) - 1
	for partners := range batches {
		for k, partner := range partners {
			items[top-k], items[partner] = items[partner], items[top-k]
		}
		top -= len(partners)
	}
}

// accept keeps, in place, the masked draws that do not exceed their position,
// which starts at top. It has no branch, as up to half are rejected at random.
func accept(draws []uint32, mask, top uint32) []uint32 {
	position := uint64(top)
	for _, draw := range draws {
		draw &= mask
		draws[uint64(top)-position] = draw
		position -= (uint64(draw) - 1 - position) >> 63
	}
	return draws[:uint64(top)-position]
}

// Identity returns the numbers below n, in order.
func Identity(n int64) []uint32 {
	numbers := tensor.Allocate[uint32](n)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}

// MaxRandperm is the longest permutation that every version of torch makes as [Randperm] does.
const MaxRandperm = 214_748_363

// Randperm is torch.randperm on the CPU, with a generator of that seed.
func Randperm(seed uint64, n int64) []uint32 {
	g, numbers := NewMT(seed), Identity(n)
	draws := make([]uint32, min(batch, n))
	for rest := numbers; len(rest) > 1; {
		drawn := draws[:min(batch, len(rest)-1)]
		g.Fill(drawn)
		for _, draw := range drawn {
			partner := draw % uint32(len(rest))
			rest[0], rest[partner] = rest[partner], rest[0]
			rest = rest[1:]
		}
	}
	return numbers
}

// ShuffleModulo is llm.c's shuffle: from the last item down, it swaps with a draw modulo the items left.
func ShuffleModulo(g *MT, items []uint32) {
	for i := len(items) - 1; i > 0; i-- {
		partner := g.Uint32() % uint32(i+1)
		items[i], items[partner] = items[partner], items[i]
	}
}
