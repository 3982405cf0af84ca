package megatron

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	mmapMagic      = "MMIDIDX\x00\x00"
	legacyMagic    = "TNTIDX\x00\x00"
	retrievalMagic = "MMIDRET\x00\x00"
	// longestHeader is that of Megatron's TNTIDX.
	longestHeader = 56
	// maxCount keeps every offset that a header implies within an int64.
	maxCount = 1 << 56
)

var errUnknownMagic = errors.New("it does not begin as a Megatron or fairseq index does")

// An index is an .idx file's header: where its arrays are.
type index struct {
	file    *storage.File
	magic   string
	fairseq bool
	dtype   tensor.DType
	// problem is set when the header itself is damaged. The rest is then zero.
	problem string

	sequences int64
	lengths   dataset.Column
	// starts is the byte at which the i64 starts lie. One token advances them by stride.
	starts, stride int64
	// table is the byte at which the document table lies, and entries its length.
	table, entries int64
	// size is the byte at which the arrays end.
	size int64
}

// readIndex parses a header. Head is the start of the file, or nil to have that read.
func readIndex(file *storage.File, head []byte) (x *index, err error) {
	if head == nil {
		if head, err = file.Head(longestHeader); err != nil {
			return nil, err
		}
	}
	var fields [longestHeader]byte // What is cut off reads as 0.
	copy(fields[:], head)
	x = &index{file: file}
	switch {
	case bytes.HasPrefix(head, []byte(mmapMagic)):
		err = x.parseMapped(fields[:])
	case bytes.HasPrefix(head, []byte(legacyMagic)):
		err = x.parseLegacy(fields[:])
	case bytes.HasPrefix(head, []byte(retrievalMagic)):
		err = errors.New("it is a NeMo retrieval index (MMIDRET), which is not supported")
	default:
		if err := storage.CheckNotPlaceholder(file.Name(), head); err != nil {
			return nil, err
		}
		err = errUnknownMagic
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return x, nil
}

func (x *index) parseMapped(fields []byte) error {
	x.magic = "MMIDIDX"
	n, entries, headerSize := binary.LittleEndian.Uint64(fields[18:]), binary.LittleEndian.Uint64(fields[26:]), int64(34)
	// Where Megatron has its count of entries, fairseq has two lengths. The
	// second makes the count absurd, which tells them apart even in a cut file.
	if x.fairseq = uint64(x.file.Size()) == 26+12*n || entries>>32 > 0 && n < 1<<31; x.fairseq {
		entries, headerSize = 0, 26
	}
	if ok, err := x.parseCommon(headerSize, binary.LittleEndian.Uint64(fields[9:]), uint64(fields[17]), n, entries); !ok {
		return err
	}
	x.lengths = dataset.Column{DType: tensor.Int32, Offset: headerSize}
	x.starts, x.stride = headerSize+4*x.sequences, int64(x.dtype.Size())
	x.table = x.starts + 8*x.sequences
	x.size = x.table + 8*x.entries
	return nil
}

func (x *index) parseLegacy(fields []byte) error {
	x.magic = "TNTIDX"
	field := func(i int) uint64 { return binary.LittleEndian.Uint64(fields[8*i:]) }
	// Where Megatron has its count of entries, which is never 0, fairseq has the first offset, which is.
	x.fairseq = field(6) == 0 && x.file.Size() >= longestHeader
	if ok, err := x.parseCommon(longestHeader, field(1), field(2), field(4), field(6)); !ok {
		return err
	}
	if width := field(3); width != uint64(x.dtype.Size()) {
		return fmt.Errorf("its elements are %s but take %d bytes; the header is corrupt", x.dtype, width)
	}
	if field(5) != field(4) {
		return fmt.Errorf("its %d items have %d dimensions in all, so they are not sequences of tokens", field(4), field(5))
	}
	headerSize := int64(longestHeader)
	if x.fairseq {
		headerSize -= 8
	}
	x.starts, x.stride = headerSize+8*(x.sequences+1), 1
	x.lengths = dataset.Column{DType: tensor.Int64, Offset: x.starts + 8*(x.sequences+1)}
	x.table = x.lengths.Offset + 8*x.sequences
	x.size = x.table + 8*x.entries
	return nil
}

// parseCommon checks the fields that all variants have, and reports whether they can be used.
func (x *index) parseCommon(headerSize int64, version, code, sequences, entries uint64) (ok bool, err error) {
	if x.file.Size() < headerSize {
		x.problem = format.CutHeader(x.file, headerSize)
		return false, nil
	}
	if version != 1 {
		return false, fmt.Errorf("%s version %d is not supported, only 1", x.magic, version)
	}
	if x.dtype, err = format.DTypeOfCode(code); err != nil {
		return false, err
	}
	if sequences > maxCount || entries > maxCount {
		x.problem = fmt.Sprintf("%s counts %d sequences and %d documents in %d bytes, so its header is corrupt",
			x.file.Name(), sequences, max(entries, 1)-1, x.file.Size())
		return false, nil
	}
	x.sequences, x.entries = int64(sequences), int64(entries)
	return true, nil
}

// hasModes reports whether a mode for each sequence follows the arrays. No flag says so.
func (x *index) hasModes() bool {
	return x.magic == "MMIDIDX" && !x.fairseq && x.sequences > 0 && x.file.Size() == x.size+x.sequences
}

// listed returns how many sequences have both their length and their start in the file.
func (x *index) listed() int64 {
	size := x.file.Size()
	return max(0, min(x.sequences, (size-x.starts)/8, (size-x.lengths.Offset)/int64(x.lengths.DType.Size())))
}
