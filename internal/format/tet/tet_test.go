package tet

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/tensortest"
)

// Where sample puts things.
const (
	indexAt  = 40 + 56 + 40
	entry0At = indexAt + 32
	entry1At = entry0At + 104

	positionField, offsetField, rawField, storedField, codecField = 8, 72, 80, 88, 96
)

// sample has "a", 2 by 3 in a raw and a zstd chunk, and "other".
func sample(second []byte) []byte {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	packed := encoder.EncodeAll(second, nil)
	const payloads = entry0At + 3*104
	n := uint64(len(packed))
	var file []byte
	put := func(parts ...any) {
		for _, part := range parts {
			file, _ = binary.Append(file, le, part)
		}
	}
	put([]byte("TETR"), []uint32{1, 2, 0}, []uint64{indexAt, 32 + 3*104}, uint64(56+40))
	put([]uint32{1, 5, 2, 0}, []byte("a\x00\x00\x00\x00\x00\x00\x00"), []uint64{2, 3, 2, 2}) // uint8
	put([]uint32{5, 7, 1, 0}, []byte("other\x00\x00\x00"), []uint64{1, 1})                   // int16
	put([]byte("TIDX"), uint32(1), []uint64{3, 0, 0})
	put([]uint64{0, 0, 0, 0, 0, 0, 0, 0, 0, payloads + 2, 4, 4, 0})
	put([]uint64{0, 0, 1, 0, 0, 0, 0, 0, 0, payloads + 6, 2, n, 1})
	put([]uint64{1, 0, 0, 0, 0, 0, 0, 0, 0, payloads, 2, 2, 0})
	put(int16(-7), []byte{1, 2, 4, 5}, packed)
	return file
}

var good = sample([]byte{3, 6})

func with(at int, value uint64) []byte {
	file := slices.Clone(good)
	le.PutUint64(file[at:], value)
	return file
}

func TestRawAndZstdChunks(t *testing.T) {
	store := tensortest.Open(t, Probe, "x.tet", good)
	tensortest.Want(t, store, "a", tensor.Uint8, []int64{2, 3}, 1, 2, 3, 4, 5, 6)
	if store.Damage != nil || tensortest.Open(t, Probe, "x.bin", []byte("LALT")) != nil {
		t.Errorf("damage %v, or a foreign file was taken", store.Damage)
	}
	if empty := tensortest.Open(t, Probe, "x.tet", with(8, 0)[:32]); empty.Damage != nil || len(empty.Tensors) != 0 {
		t.Errorf("a file with no tensors: %+v", empty)
	}
}

func TestDamageSparesOtherTensors(t *testing.T) {
	for text, file := range map[string][]byte{
		"chunk [0 1]: it is missing from the index":                  with(entry1At+positionField+8, 9),
		"chunk [0 0]: it is in the index twice":                      with(entry1At+positionField+8, 0),
		"chunk [0 0]: its shape needs 4 bytes, but the index gives":  with(entry0At+rawField, 1<<40),
		"chunk [0 0]: uint8 of shape [2 2] needs 4 bytes, but 3 are": with(entry0At+storedField, 3),
		"need 4 bytes at offset 9999, but the file has":              with(entry0At+offsetField, 9999),
		"codec 2 is not supported":                                   with(entry0At+codecField, 2),
		"chunk [0 1]: its zstd data is damaged":                      with(entry1At+storedField, 8),
		"needs 2 bytes, but its zstd data holds 1":                   sample([]byte{3}),
		"holds more than the 2 bytes":                                sample(make([]byte, 1<<20)),
		"chunks of shape [0 2] cannot tile it":                       with(80, 0),
		"needs more than 2^63 bytes":                                 with(64, 1<<62),
		"its dtype, code 77, is not supported":                       with(40, 77<<32|1),
	} {
		store := tensortest.Open(t, Probe, "x.tet", file)
		tensortest.WantError(t, store, "a", text)
		tensortest.Want(t, store, "other", tensor.Int16, []int64{1}, -7)
	}
}

func TestDamagedHeaders(t *testing.T) {
	for text, file := range map[string][]byte{
		"layout 2 is not supported":        with(4, 2),
		"claims 4294967295 tensors":        with(8, 1<<32-1),
		"record 2 of 3: need 16 bytes":     with(8, 3),
		"the rank is 9":                    with(48, 9),
		"no chunk index of version 1":      with(16, 8),
		"need 10400 bytes at offset 168":   with(indexAt+8, 100),
		"claims 1099511627776 bytes of re": with(32, 1<<40),
	} {
		tensortest.WantError(t, tensortest.Open(t, Probe, "x.tet", file), "none", text)
	}
}

func TestCutAtEveryByte(t *testing.T) { tensortest.CutAtEveryByte(t, Probe, "x.tet", good) }

func TestCorpus(t *testing.T) {
	tensortest.Corpus(t, Probe, "tet")
	brokenFooter, _ := storagetest.Locate(t, storagetest.Corpus(t, "tet/plan.tet"))
	tensortest.Want(t, tensortest.Probe(t, Probe, brokenFooter), "a", tensor.Float32, []int64{2, 3}, 1, 2, 3, 4, 5, 6)
}

func FuzzProbe(f *testing.F) { tensortest.Fuzz(f, Probe, "x.tet", good) }
