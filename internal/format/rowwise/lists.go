package rowwise

import (
	"errors"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// An Encoding says how a list's values are stored. The zero Encoding is little-endian values, back to back.
type Encoding struct {
	// Decode fills dst with values, leaving out the first skip. Other bytes may follow the list in stored.
	Decode func(dst, stored []byte, skip int64) bool
	// Commas is set when the values have commas between them, after any of which Decode can start.
	Commas bool
}

var errRowChanged = errors.New("a row no longer holds what was indexed")

// List returns the values of one of the layout's lists, row after row.
func (r *Rows) List(i int, encoding Encoding) dataset.Column {
	list, places := r.layout.Lists[i], r.places(0)
	if r.Anchors[i] == nil {
		places = r.places(offsetsBefore(r.Anchors[:i]))
	}
	return dataset.Column{DType: list.DType, Source: &listSource{
		Encoding: encoding, content: r.content, places: places, anchor: r.Anchors[i],
		lengths: list.Lengths, width: int64(list.DType.Size()), owner: pagecache.NewOwner(),
	}}
}

// FileOffset maps a byte of the first list's values to the start of its row, unless the file is packed.
func (r *Rows) FileOffset(offset int64) int64 {
	list := r.layout.Lists[0]
	value := offset / int64(list.DType.Size())
	if r.content.Packed || value >= list.Lengths.Tokens() {
		return -1
	}
	row, _ := list.Lengths.Locate(value)
	places, start := r.places(0), make([]int64, 1)
	if places.starts(start, row) != nil {
		return -1
	}
	return start[0]
}

type listSource struct {
	Encoding
	content Content
	// places are those of the rows if the list has an anchor.
	places  places
	anchor  *Anchor
	lengths *dataset.Index
	width   int64
	owner   pagecache.Owner
}

// A piece is a stretch of one row's values, and the bytes that store it.
type piece struct {
	dst                []byte
	offset, size, skip int64
}

// A plan is the memory of one read.
type plan struct {
	pieces          []piece
	ranges          []storage.Range
	stored          []byte
	bounds, offsets []int64
}

var plans = sync.Pool{New: func() any { return new(plan) }}

// Decodes implements [dataset.Decoding].
func (s *listSource) Decodes() bool { return s.content.Packed }

func (s *listSource) Gather(ranges []storage.Range) error {
	return s.read(s.gather, func(p *plan) (err error) {
		for i := 0; i < len(ranges) && err == nil; i++ {
			err = s.divide(p, ranges[i])
		}
		return err
	})
}

// GatherRows implements [dataset.RowSource].
func (s *listSource) GatherRows(ranges []storage.Range, places []dataset.RowPlace) error {
	return s.read(s.gather, func(p *plan) error { return s.addWithinRows(p, ranges, places) })
}

func (s *listSource) ReadFull(dst []byte, offset int64) error {
	return s.read(s.scan, func(p *plan) error { return s.divide(p, storage.Range{Offset: offset, Dst: dst}) })
}

// read has add plan some pieces, and fill deal with as many of those at a time as it likes.
func (s *listSource) read(fill func(*plan, []piece) (int, error), add func(*plan) error) error {
	p := plans.Get().(*plan)
	defer func() {
		clear(p.pieces)
		clear(p.ranges)
		if p.pieces = p.pieces[:0]; cap(p.stored) <= 2*gatherBytes {
			plans.Put(p)
		}
	}()
	if err := add(p); err != nil {
		return err
	}
	for pieces := p.pieces; len(pieces) > 0; {
		n, err := fill(p, pieces)
		if err != nil {
			return err
		}
		pieces = pieces[n:]
	}
	return nil
}

// addWithinRows adds a piece for each range, which lies in one row.
func (s *listSource) addWithinRows(p *plan, ranges []storage.Range, places []dataset.RowPlace) error {
	p.offsets = tensor.Resize(p.offsets, 2*len(places))
	err := s.places.pairs(p.offsets, places)
	for i := 0; i < len(places) && err == nil; i++ {
		if offset, size := s.places.extent(p.offsets[2*i:]); len(ranges[i].Dst) > 0 {
			err = s.add(p, places[i].Row, places[i].Length, piece{ranges[i].Dst, offset, size, places[i].Position})
		}
	}
	return err
}

// divide adds a piece for each row that a range touches.
func (s *listSource) divide(p *plan, r storage.Range) error {
	if len(r.Dst) == 0 {
		return nil
	}
	from, to := r.Offset/s.width, (r.Offset+int64(len(r.Dst)))/s.width
	first, skip := s.lengths.Locate(from)
	if _, length := s.lengths.Span(first); skip+to-from <= length {
		return s.addWithinRows(p, []storage.Range{r}, []dataset.RowPlace{{Row: first, Position: skip, Length: length}})
	}
	last, _ := s.lengths.Locate(to - 1)
	p.bounds, p.offsets = tensor.Resize(p.bounds, int(last-first+2)), tensor.Resize(p.offsets, int(last-first+2))
	s.lengths.Bounds(p.bounds, first)
	if err := s.places.starts(p.offsets, first); err != nil {
		return err
	}
	for i := range last - first + 1 {
		start, end := max(p.bounds[i], from), min(p.bounds[i+1], to)
		if start == end {
			continue
		}
		dst := r.Dst[(start-from)*s.width : (end-from)*s.width]
		offset, size := s.places.extent(p.offsets[i:])
		if err := s.add(p, first+i, p.bounds[i+1]-p.bounds[i], piece{dst, offset, size, start - p.bounds[i]}); err != nil {
			return err
		}
	}
	return nil
}

// add narrows a piece from its whole row to the bytes that it needs, where those can be told.
func (s *listSource) add(p *plan, row, length int64, next piece) (err error) {
	if s.anchor != nil {
		end := s.anchor.Distance
		if s.anchor.FromEnd {
			end = next.size - s.anchor.Distance
		}
		next.offset += end - length*s.width
	}
	if s.Decode == nil {
		next.offset, next.size = next.offset+next.skip*s.width, int64(len(next.dst))
	} else if s.Commas && length > longList {
		next, err = s.narrow(row, next)
	}
	p.pieces = append(p.pieces, next)
	return err
}
