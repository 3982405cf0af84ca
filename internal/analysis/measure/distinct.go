package measure

import (
	"context"

	"laltweb/internal/dataset"
)

// tableIDs bounds the tables that have an entry for each id. It is above every vocabulary.
const tableIDs = 1 << 21

// distinctMeasure is the number of different ids over the length.
func distinctMeasure(context.Context, Inputs) (method, error) {
	return method{newMeter: func() meter { return (&distinctMeter{others: map[int64]bool{}}).add }}, nil
}

type distinctMeter struct {
	// lastSeen has, for each id, the serial number of the last sample that held it, so it is never cleared.
	lastSeen []uint64
	serial   uint64
	// others are the sample's ids that lastSeen cannot reach.
	others   map[int64]bool
	distinct int
}

func (m *distinctMeter) add(b *dataset.Block, i int) float64 {
	if b.Offset == 0 {
		m.serial, m.distinct = m.serial+1, 0
		clear(m.others)
	}
	for at, id := range b.Sample(i) {
		if uint(id) >= uint(len(m.lastSeen)) {
			if uint(id) >= tableIDs {
				m.others[b.Exact(int(b.Starts[i])+at)] = true
				continue
			}
			m.lastSeen = append(m.lastSeen, make([]uint64, 2*int(id)+1-len(m.lastSeen))...)
			m.lastSeen = m.lastSeen[:min(len(m.lastSeen), tableIDs)]
		}
		var isNew int
		if m.lastSeen[id] != m.serial {
			isNew = 1
		}
		m.distinct, m.lastSeen[id] = m.distinct+isNew, m.serial
	}
	return perToken(float64(m.distinct+len(m.others)), b, i)
}
