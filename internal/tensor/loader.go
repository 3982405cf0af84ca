package tensor

// A loader lends a worker the bytes of regions.
type loader struct{ decoded []byte }

// load calls use with each piece of r and its bytes, which start at the piece's origin.
func (l *loader) load(s *Selection, p part, r region, g grain, use func(piece region, data []byte)) error {
	file, size := s.tensor.File, int64(s.DType().Size())
	if s.advance != nil {
		defer s.advance(p.box.count())
	}
	if p.chunk.Decode != nil {
		l.decoded = Resize(l.decoded, int(s.size(p)))
		err := file.View(p.chunk.Offset, p.chunk.Length, func(stored []byte) error { return p.chunk.Decode(l.decoded, stored) })
		if err != nil {
			return s.failure(p, err)
		}
	}
	return s.failure(p, r.split(max(g.view/size, 1), func(piece region) error {
		start := piece.origin.src * size
		piece.origin.src = 0
		if p.chunk.Decode != nil {
			use(piece, l.decoded[start:])
			return nil
		}
		return file.View(p.chunk.Offset+start, piece.extent()*size, func(data []byte) error {
			use(piece, data)
			return nil
		})
	}))
}

// unlessChanged checks the file after reading. A change to it explains any other error.
func (s *Selection) unlessChanged(err error) error {
	if changed := s.tensor.File.Check(); changed != nil {
		return changed
	}
	return err
}
