package parquet

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/tensor"
)

// newValues makes the array of a leaf's count elements, of which valid marks those that are not null.
func newValues(n *node, e *entries, valid *memory.Buffer, count int) (arrow.ArrayData, error) {
	buffers := []*memory.Buffer{valid}
	isValid := func(i int) bool { return valid == nil || bitutil.BitIsSet(valid.Bytes(), i) }
	switch t := n.Type.(type) {
	case *arrow.NullType:
		return array.NewData(t, count, []*memory.Buffer{nil}, nil, count, 0), nil
	case *arrow.BooleanType:
		bits := make([]byte, bitutil.BytesForBits(int64(count)))
		for i, value := range spread(e.numbers, 1, count, isValid) {
			bitutil.SetBitTo(bits, i, value != 0)
		}
		buffers = append(buffers, memory.NewBufferBytes(bits))
	case *arrow.DictionaryType:
		return newDictionary(t, e.texts, count, isValid)
	case arrow.FixedWidthDataType:
		if size := t.Bytes() * count; size > columnar.MaxPageSize {
			return nil, errTooLarge(count, int64(size))
		}
		values, err := convert(t, n.leaf, e)
		if err != nil {
			return nil, err
		}
		buffers = append(buffers, memory.NewBufferBytes(spread(values, t.Bytes(), count, isValid)))
	default:
		offsets, texts := make([]int64, count+1), e.texts
		for i := range count {
			if offsets[i+1] = offsets[i]; isValid(i) {
				offsets[i+1], texts = offsets[i]+int64(len(texts[0])), texts[1:]
			}
		}
		if offsets[count] > columnar.MaxPageSize {
			return nil, errTooLarge(count, offsets[count])
		}
		buffers = append(buffers, offsetsBuffer(t, offsets), memory.NewBufferBytes(slices.Concat(e.texts...)))
	}
	return array.NewData(n.Type, count, buffers, nil, columnar.CountNulls(valid, count), 0), nil
}

func errTooLarge(count int, size int64) error {
	return fmt.Errorf("%d of its values take %d bytes, over the limit of %d", count, size, columnar.MaxPageSize)
}

// spread returns count elements of a size: the values where they are valid, and zeros between.
func spread(values []byte, size, count int, isValid func(int) bool) []byte {
	if len(values) == count*size {
		return values
	}
	all := make([]byte, count*size)
	for i := range count {
		if isValid(i) {
			values = values[copy(all[i*size:][:size], values):]
		}
	}
	return all
}

func newDictionary(t *arrow.DictionaryType, texts [][]byte, count int, isValid func(int) bool) (arrow.ArrayData, error) {
	builder := array.NewDictionaryBuilder(memory.DefaultAllocator, t).(*array.BinaryDictionaryBuilder)
	for i := range count {
		if !isValid(i) {
			builder.AppendNull()
			continue
		}
		if err := builder.AppendString(string(texts[0])); err != nil {
			return nil, err
		}
		texts = texts[1:]
	}
	return builder.NewArray().Data(), nil
}

// convert returns a leaf's values as Arrow lays out a type of fixed width.
func convert(t arrow.FixedWidthDataType, l *leaf, e *entries) ([]byte, error) {
	size, count := t.Bytes(), e.count(l)
	if l.stored != 0 && size == l.stored.Size() {
		return e.numbers, nil
	}
	if l.width > 0 && slices.ContainsFunc(e.texts, func(text []byte) bool { return len(text) != l.width }) {
		return nil, errNoValues
	}
	values := make([]byte, size*count)
	switch {
	case size == 1 && l.stored != 0:
		tensor.Convert(values, l.stored, e.numbers)
	case size == 2 && l.stored != 0:
		tensor.Convert(tensor.Cast[uint16](values), l.stored, e.numbers)
	case l.stored != 0: // A decimal, from an integer.
		for i := range count {
			signExtend(values[i*size:][:size], e.numbers[i*l.stored.Size():][:l.stored.Size()])
		}
	case arrow.IsDecimal(t.ID()):
		for i, bigEndian := range e.texts {
			digits := slices.Clone(bigEndian)
			slices.Reverse(digits)
			signExtend(values[i*size:][:size], digits)
		}
	case l.physical == pq.Int96:
		const unixEpoch = 2440588 // as a Julian day
		for i, stamp := range e.texts {
			days := int64(binary.LittleEndian.Uint32(stamp[8:])) - unixEpoch
			tensor.Cast[int64](values)[i] = days*int64(24*time.Hour) + int64(binary.LittleEndian.Uint64(stamp))
		}
	default:
		return slices.Concat(e.texts...), nil
	}
	return values, nil
}

// signExtend copies a little-endian integer into zeros that are wider.
func signExtend(dst, integer []byte) {
	for n := copy(dst, integer); n > 0 && n < len(dst) && dst[n-1] >= 0x80; n++ {
		dst[n] = 0xff
	}
}
