package lalt

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/formattest"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

func open(t *testing.T, data []byte) *dataset.Dataset {
	t.Helper()
	d, err := formattest.Open(t, Probe, formattest.Defaults(), storagetest.Memory(t, map[string][]byte{"a.bin": data}).File("a.bin"))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func wantSamples(t *testing.T, d *dataset.Dataset, want ...[]int64) {
	t.Helper()
	if diff := cmp.Diff(want, datasettest.IDs(t, d), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

func withInt32(data []byte, offset int, value int32) []byte {
	data = slices.Clone(data)
	binary.LittleEndian.PutUint32(data[offset:], uint32(value))
	return data
}

func TestBothVariants(t *testing.T) {
	wantSamples(t, open(t, []byte("LALT"+
		"\x02\x00\x00\x00"+ // 2 samples
		"\x0a\x00\x00\x00"+ // a vocabulary of 10
		"\x00\x00\x00\x00"+ // an empty sample
		"\x01\x00\x00\x00"+"\xff\xff\xff\xff", // one id, -1
	)), nil, []int64{-1})
	wantSamples(t, open(t, []byte("LALT16"+
		"\x02\x00\x00\x00"+
		"\x0a\x00\x00\x00"+
		"\x01\x00\x00\x00"+"\xff\xff"+ // one id, 65535, which leaves the next length 2-aligned
		"\x02\x00\x00\x00"+"\x07\x00\x09\x00",
	)), []int64{65535}, []int64{7, 9})
}

func TestAmbiguousMagic(t *testing.T) {
	samples := slices.Repeat([][]int64{{3, 4}}, 13873)
	for _, vocabSize := range []int{0, 1, 100, 32768, 65536} {
		wide := lalttest.File(vocabSize, samples...)
		if !strings.HasPrefix(string(wide), "LALT16") {
			t.Fatal("the file is not ambiguous")
		}
		for _, data := range [][]byte{wide, wide[:len(wide)-1], lalttest.File16(vocabSize, samples...)} {
			if d := open(t, data); d.Len() < 13872 || d.Tokens() != 2*d.Len() {
				t.Errorf("vocabulary %d, %d bytes: read as %d samples of %v", vocabSize, len(data), d.Len(), d.Shards[0].DType)
			}
		}
	}
}

func TestDamage(t *testing.T) {
	good := lalttest.File(10, []int64{1}, []int64{2, 3}, []int64{4})
	for want, test := range map[string]struct {
		data   []byte
		intact int64
	}{
		"needs 12 bytes; 9 are present":                                           {good[:9], 0},
		"count is negative (-3)":                                                  {withInt32(good, 4, -3), 0},
		"sample 1 of 3, at byte 20, has a negative length (-2)":                   {withInt32(good, 20, -2), 1},
		"sample 1 of 3, at byte 20, needs 12 bytes for its 2 tokens, but 7 are":   {good[:27], 1},
		"sample 2 of 3, at byte 32, needs 8 bytes for its 1 tokens, but 7 are":    {good[:39], 2},
		"sample 2 of 3, at byte 32, needs 4 bytes for its length, but 0 are":      {good[:32], 2},
		"sample 1 of 2147483647, at byte 20, needs 4 bytes for its length, but 0": {withInt32(good, 4, math.MaxInt32)[:20], 1},
	} {
		if d := open(t, test.data); d.Len() != test.intact || !strings.Contains(d.Shards[0].Problem, want) {
			t.Errorf("got %d samples and %q, want %d and %q", d.Len(), d.Shards[0].Problem, test.intact, want)
		}
	}
}

func TestTrailingBytesAreNoDamage(t *testing.T) {
	one := lalttest.File(10, []int64{1})
	shard := open(t, slices.Concat(one, one)).Shards[0]
	if shard.Problem != "" || len(shard.Faults) != 1 || !strings.HasPrefix(shard.Faults[0].Message, "20 bytes") {
		t.Errorf("got %+v", shard.Layout)
	}
}

func TestCutAtEveryByte(t *testing.T) {
	samples := [][]int64{{1, 2, 3}, {}, {4}, {5, 6}}
	for _, whole := range [][]byte{lalttest.File(10, samples...), lalttest.File16(10, samples...)} {
		for size := len("LALT"); size < len(whole); size++ {
			d := open(t, whole[:size])
			if wantSamples(t, d, samples[:d.Len()]...); d.Shards[0].Problem == "" {
				t.Errorf("%d of %d bytes pass for whole", size, len(whole))
			}
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(lalttest.File(10, []int64{1, 2}, nil)[4:])
	f.Add(lalttest.File16(10, []int64{1, 2}, nil)[4:])
	f.Fuzz(func(t *testing.T, rest []byte) {
		d := open(t, append([]byte("LALT"), rest...))
		if datasettest.IDs(t, d); 4*d.Len()+2*d.Tokens() > int64(len(rest)) {
			t.Errorf("%d samples and %d tokens in %d bytes", d.Len(), d.Tokens(), len(rest))
		}
	})
}
