package rowwise

import (
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// gatherBytes bounds the encoded bytes that a look-up holds at once.
const gatherBytes = 4 << 20

// gather fetches pieces from wherever they lie.
func (s *listSource) gather(p *plan, pieces []piece) (n int, err error) {
	p.ranges = p.ranges[:0]
	if s.Decode == nil {
		for _, next := range pieces {
			p.ranges = append(p.ranges, storage.Range{Offset: next.offset, Dst: next.dst})
		}
		return len(pieces), s.content.Gather(p.ranges)
	}
	var total int64
	for ; n < len(pieces) && total < gatherBytes; n++ {
		total += pieces[n].size
	}
	p.stored = tensor.Resize(p.stored, int(total))
	rest := p.stored
	for _, next := range pieces[:n] {
		p.ranges, rest = append(p.ranges, storage.Range{Offset: next.offset, Dst: rest[:next.size]}), rest[next.size:]
	}
	err = s.content.Gather(p.ranges)
	for i := 0; i < n && err == nil; i++ {
		err = s.decode(pieces[i], p.ranges[i].Dst)
	}
	return n, err
}

// scan fetches the first pieces, which follow one another, with one read.
func (s *listSource) scan(p *plan, pieces []piece) (n int, err error) {
	start, limit := pieces[0].offset, int64(s.content.ReadSize())
	for n = 1; n < len(pieces) && pieces[n].offset+pieces[n].size-start <= limit; {
		n++
	}
	if n == 1 && s.Decode == nil {
		return 1, s.content.ReadFull(pieces[0].dst, start)
	}
	p.stored = tensor.Resize(p.stored, int(pieces[n-1].offset+pieces[n-1].size-start))
	err = s.content.ReadFull(p.stored, start)
	for i := 0; i < n && err == nil; i++ {
		err = s.decode(pieces[i], p.stored[pieces[i].offset-start:][:pieces[i].size])
	}
	return n, err
}

func (s *listSource) decode(next piece, stored []byte) error {
	if s.Decode == nil {
		copy(next.dst, stored)
	} else if !s.Decode(next.dst, stored, next.skip) {
		return errRowChanged
	}
	return nil
}
