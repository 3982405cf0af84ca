package lorenzo

import (
	"encoding/binary"
	"fmt"
)

// Load returns a view of data, which Bytes returned earlier and which must not
// change afterwards. It checks the structure, so that every read stays within
// data. It cannot tell whether the values are intact: that takes a checksum.
func Load(data []byte) (*Sequence, error) {
	end := len(data) - countSize
	if end < 0 {
		return nil, fmt.Errorf("packed sequence needs at least %d bytes, has %d", countSize, len(data))
	}
	count := binary.LittleEndian.Uint64(data[end:])
	if limit := uint64(end/entrySize) * tileLen; count > limit {
		return nil, fmt.Errorf("packed sequence claims %d values, but %d bytes hold at most %d", count, len(data), limit)
	}
	tiles := int((count + tileLen - 1) / tileLen)
	body := data[:end-tiles*entrySize]
	s := &Sequence{data: data, directory: data[len(body):end], count: int(count)}

	position := 0
	for tile := range tiles {
		size, err := checkTile(s.entry(tile), body, position)
		if err != nil {
			return nil, fmt.Errorf("packed sequence, tile %d: %w", tile, err)
		}
		position += size
	}
	if position != len(body) {
		return nil, fmt.Errorf("packed sequence has %d bytes of tiles, but its directory lists %d", len(body), position)
	}
	return s, nil
}

// checkTile returns the size of the tile that should start at body[position].
func checkTile(e *entry, body []byte, position int) (size int, err error) {
	if e.position() != uint64(position) {
		return 0, fmt.Errorf("starts at byte %d, not %d", e.position(), position)
	}
	if e.mode()&centred != 0 {
		if _, size = binary.Varint(body[position:]); size <= 0 {
			return 0, fmt.Errorf("no valid mean at byte %d", position)
		}
	}
	for _, width := range e.widths() {
		if width > maxPackedWidth && width != fullWidth {
			return 0, fmt.Errorf("invalid block width %d", width)
		}
		size += blockSize(width)
	}
	if size > len(body)-position {
		return 0, fmt.Errorf("needs %d bytes, has %d", size, len(body)-position)
	}
	return size, nil
}
