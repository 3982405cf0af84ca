// Package lalttest writes LALT files for tests, independently of the product's writer.
package lalttest

import "encoding/binary"

// File returns a LALT file.
func File(vocabSize int, samples ...[]int64) []byte {
	return encode("LALT", 4, vocabSize, samples)
}

// File16 returns a LALT16 file.
func File16(vocabSize int, samples ...[]int64) []byte {
	return encode("LALT16", 2, vocabSize, samples)
}

func encode(magic string, width, vocabSize int, samples [][]int64) []byte {
	data := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(samples)))
	data = binary.LittleEndian.AppendUint32(data, uint32(vocabSize))
	for _, sample := range samples {
		data = binary.LittleEndian.AppendUint32(data, uint32(len(sample)))
		for _, id := range sample {
			data = binary.LittleEndian.AppendUint32(data, uint32(id))[:len(data)+width]
		}
	}
	return data
}
