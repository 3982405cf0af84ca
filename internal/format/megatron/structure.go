package megatron

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A Structure is what an index says beyond its sequences' lengths, which a copy must keep.
type Structure struct {
	// Legacy is set for TNTIDX, and Modes where each sequence has a mode.
	Legacy, Modes bool
}

// ReadStructure hands visit each entry of a shard's document table, up to the
// first that is out of order or past the intact samples.
func ReadStructure(ctx context.Context, shard *dataset.Shard, visit func(firstSequence int64)) (Structure, error) {
	idx := slices.IndexFunc(shard.Files, func(file *storage.File) bool { return strings.HasSuffix(strings.ToLower(file.Name()), ".idx") })
	x, err := readIndex(shard.Files[idx], nil)
	if err != nil {
		return Structure{}, err
	}
	var previous int64
	present := max(0, min(x.entries, (x.file.Size()-x.table)/8))
	err = format.WalkTable(ctx, x.file, x.table, present, format.TableBlock(x.file), func(_ int64, entries []int64) bool {
		n, _ := ascend(entries, previous, shard.Index.Len())
		for _, previous = range entries[:n] {
			visit(previous)
		}
		return n == len(entries)
	})
	return Structure{Legacy: x.magic == "TNTIDX", Modes: x.hasModes()}, err
}

// Header returns the start of an index of so many sequences and entries in the document table.
func (s Structure) Header(dtype tensor.DType, sequences, entries int64) []byte {
	var code int64
	for stored := tensor.DType(0); stored != dtype; stored, _ = format.DTypeOfCode(uint64(code)) {
		code++
	}
	if s.Legacy {
		return append([]byte(legacyMagic), tensor.Bytes([]int64{1, code, int64(dtype.Size()), sequences, sequences, entries})...)
	}
	header := append(binary.LittleEndian.AppendUint64([]byte(mmapMagic), 1), byte(code))
	return append(header, tensor.Bytes([]int64{sequences, entries})...)
}

// LabelStems returns the stems under which the labels of a pair with this stem are looked for, in order.
func LabelStems(stem string) (stems []string) {
	for _, ending := range labelStems {
		if ending.MatchString(stem) {
			stems = append(stems, ending.ReplaceAllString(stem, "_label_document"))
		}
	}
	if stems == nil {
		return []string{stem + "_label_document"}
	}
	return stems
}
