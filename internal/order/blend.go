package order

import (
	"math"

	"laltweb/internal/tensor"
)

// maxMembers is what the int16 of Megatron's blend index can number.
const maxMembers = math.MaxInt16

// A blend interleaves packed datasets by weight. The members' places in it are also those in the run's streams.
type blend struct {
	members []*packedStream
	weights []float64
	// length is the number of positions, of which the tables may cover only those that the run reaches.
	length int64
	// For each position, its member and which of that member's items it takes. A lone member needs neither.
	memberAt []uint16
	itemAt   []uint32
}

// interleave fills in the first n positions. Each goes to the member that lags its weight most.
func (m *blend) interleave(b *builder, n int64) error {
	for i, member := range m.members {
		b.run.Sources[member.source()].Weight += m.weights[i]
	}
	if len(m.members) == 1 {
		return nil
	}
	if err := b.reserve(float64(n), 2+4, "positions in its blend"); err != nil {
		return err
	}
	m.memberAt, m.itemAt = tensor.Allocate[uint16](n), tensor.Allocate[uint32](n)
	const reportEvery = 1 << 16
	b.Progress.Expect(n)
	taken := make([]float64, len(m.weights))
	for position := range n {
		if position%reportEvery == 0 {
			if b.Progress.Advance(min(reportEvery, n-position)); b.ctx.Err() != nil {
				return b.ctx.Err()
			}
		}
		due, chosen, greatest := float64(max(position, 1)), 0, math.Inf(-1)
		for i, weight := range m.weights {
			if lag := float64(weight*due) - taken[i]; lag > greatest {
				chosen, greatest = i, lag
			}
		}
		m.memberAt[position], m.itemAt[position] = uint16(chosen), uint32(taken[chosen])
		taken[chosen]++
	}
	return nil
}

// at returns a position's member and item.
func (m *blend) at(position int64) (member int32, item int64) {
	if m.memberAt == nil {
		return 0, position
	}
	return int32(m.memberAt[position]), int64(m.itemAt[position])
}

// A deal is how a step's rows go to micro-batches and ranks: microBatch rows to each rank in turn.
type deal struct{ microBatch, ranks int64 }

// round returns the rows in one micro-batch of all ranks.
func (d deal) round() int64 { return d.microBatch * d.ranks }

// slot returns row j of a step.
func (d deal) slot(j int64, stream int32, at int64) slot {
	turn := uint32(j) / uint32(d.microBatch)
	return slot{micro: int32(turn / uint32(d.ranks)), rank: int32(turn % uint32(d.ranks)), stream: stream, at: at}
}
