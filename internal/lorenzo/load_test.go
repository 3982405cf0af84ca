package lorenzo

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// example is 100, 103, 105.
var example = []byte{
	0xbc, 0x49, 0x92, 0x24, 0x49, 0x92, 0x24, 0x49, 0x92, 0x24, 0x49, 0x92, // 4, 7, 6, 4, 4, ... in 3 bits each
	100, 0, 0, 0, 0, 0, 0, 0, // first value
	0, 0, 0, 0, 0, 0, 0, 0, // position and mode
	3, 0, 0, 0, 0, 0, 0, 0, // widths
	3, 0, 0, 0, 0, 0, 0, 0, // count
}

func TestSerializedForm(t *testing.T) {
	if got := build([]int64{100, 103, 105}).Bytes(); !bytes.Equal(got, example) {
		t.Errorf("got  %x\nwant %x", got, example)
	}
}

func TestLoadRefusesDamage(t *testing.T) {
	const position, widths, count = 20, 28, 36
	for _, c := range []struct {
		at   int
		with []byte
		want string
	}{
		{count, []byte{1, 1}, "claims 257 values, but 44 bytes hold at most 256"},
		{count + 7, []byte{0xff}, "but 44 bytes hold at most 256"},
		{count, []byte{0}, "has 36 bytes of tiles, but its directory lists 0"},
		{position, []byte{5 << modeBits}, "tile 0: starts at byte 5, not 0"},
		{position, []byte{byte(centred)}, "tile 0: needs 14 bytes, has 12"},
		{widths, []byte{57}, "tile 0: invalid block width 57"},
		{widths + 7, []byte{1}, "tile 0: needs 16 bytes, has 12"},
		{widths, []byte{2}, "has 12 bytes of tiles, but its directory lists 8"},
		{0, append(bytes.Repeat([]byte{0xff}, position), byte(centred)), "tile 0: no valid mean at byte 0"},
	} {
		data := slices.Clone(example)
		copy(data[c.at:], c.with)
		if _, err := Load(data); err == nil || !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%x at byte %d: got %v, want %q", c.with, c.at, err, c.want)
		}
	}
}

func mixedTiles() []byte {
	return build(slices.Concat(centredTile, offsets(tileLen, 512, 0), offsets(300, 450, 1), []int64{-1 << 63})).Bytes()
}

func TestLoadRefusesEveryCut(t *testing.T) {
	data := mixedTiles()
	for n := range len(data) {
		if s, err := Load(data[:n:n]); err == nil {
			t.Errorf("%d of %d bytes load as %d values", n, len(data), s.Len())
		}
	}
}

// checkLoad requires that whatever loads can be read, and alike through every method.
func checkLoad(t *testing.T, data []byte) {
	s, err := Load(slices.Clip(data))
	if err != nil {
		return
	}
	values := make([]int64, s.Len())
	s.Decode(values, 0)
	checkReads(t, s, values)
	if i := s.Search(0); i < 0 || i > s.Len() {
		t.Fatalf("Search = %d with length %d", i, s.Len())
	}
}

func TestLoadSurvivesEveryFlippedBit(t *testing.T) {
	data := mixedTiles()
	for bit := range 8 * len(data) {
		data[bit/8] ^= 1 << (bit % 8)
		checkLoad(t, data)
		data[bit/8] ^= 1 << (bit % 8)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(example)
	f.Add(mixedTiles())
	f.Add(build(nil).Bytes())
	f.Fuzz(checkLoad)
}
