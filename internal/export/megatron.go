package export

import (
	"cmp"
	"context"
	"io"
	"iter"
	"math"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format/megatron"
	"laltweb/internal/tensor"
)

// The layout is specified in package megatron, which reads it.
var megatronFormat = &format{
	name: "megatron", extension: ".bin", holds: holdsLabels,
	types:   []tensor.DType{tensor.Uint16, tensor.Int32, tensor.Int64, tensor.Int16, tensor.Uint8, tensor.Int8},
	prepare: func(_ context.Context, p *Plan) error { return p.checkLengths(math.MaxInt32) },
	files:   megatronFiles,
	related: func(shard shardName, name string) bool {
		stem := megatronStem(shard)
		return slices.ContainsFunc(append(megatron.LabelStems(stem), stem), func(stem string) bool { return name == stem+".bin" || name == stem+".idx" })
	},
}

func megatronStem(shard shardName) string { return shard.trimExtension(".bin", ".idx") }

func megatronFiles(s *outputShard) (files []File) {
	stem := megatronStem(s.name)
	if s.keepsLabels() {
		labelStem, dtype := megatron.LabelStems(stem)[0], s.labelType()
		labels := tokenFile{dtype: dtype, labels: func(labels []int64) []int64 { return labels }}
		files = append(files, s.tokenFile(labelStem+".bin", labels), s.megatronIndex(labelStem, dtype))
	}
	return append(files, s.idFile(stem+".bin", nil), s.megatronIndex(stem, s.DType))
}

// labelType is GPT-NeoX's int32, unless the ids or a Megatron input's labels are wider.
func (p *Plan) labelType() tensor.DType {
	if p.DType == tensor.Int64 || p.anyShard(func(s *dataset.Shard) bool { return s.Format == p.Format && s.LabelType == tensor.Int64 }) {
		return tensor.Int64
	}
	return tensor.Int32
}

// megatronIndex returns an .idx file, in the input's variant if that is Megatron's.
func (s *outputShard) megatronIndex(stem string, dtype tensor.DType) File {
	var structure megatron.Structure
	if s.documents != nil {
		structure = s.documents.Structure
	}
	return File{Name: stem + ".idx", Write: func(ctx context.Context, out io.Writer) error {
		var entries int64
		for range s.documentEntries() {
			entries++
		}
		if _, err := out.Write(structure.Header(dtype, s.samples, entries)); err != nil {
			return err
		}
		if structure.Legacy {
			return cmp.Or(
				writeArray(ctx, out, upTo(s.samples)),
				writePerSample[int64](ctx, out, s, starts(1)), writeValues(ctx, out, []int64{s.tokens}),
				writePerSample[int64](ctx, out, s, lengthOf),
				writeArray(ctx, out, s.documentEntries()))
		}
		err := cmp.Or(
			writePerSample[int32](ctx, out, s, lengthOf),
			writePerSample[int64](ctx, out, s, starts(int64(dtype.Size()))),
			writeArray(ctx, out, s.documentEntries()))
		if err != nil || !structure.Modes {
			return err
		}
		return writePerSample[int8](ctx, out, s, s.mode)
	}}
}

// documentEntries yields each document's first sequence, and then the number of sequences.
func (s *outputShard) documentEntries() iter.Seq[int64] {
	if s.documents == nil || len(s.documents.empty) == 0 {
		return s.documentStarts()
	}
	return func(yield func(int64) bool) {
		empty := s.documents.empty
		for first := range s.documentStarts() {
			for ; len(empty) > 0 && empty[0] <= first; empty = empty[1:] {
				if !yield(first) {
					return
				}
			}
			if !yield(first) {
				return
			}
		}
	}
}

// documentStarts is documentEntries without the documents that are empty.
func (s *outputShard) documentStarts() iter.Seq[int64] {
	if s.documents == nil || s.documents.continuing.Len() == 0 {
		return upTo(s.samples)
	}
	return func(yield func(int64) bool) {
		for document := range s.documentsOf(s.shardExtent) {
			if !yield(document.rank - s.rank) {
				return
			}
		}
		yield(s.samples)
	}
}

// mode is 1 for a sequence that is an image, and 0 for text.
func (s *outputShard) mode(index, _ int64) int64 {
	if shard, local := s.Data.ShardOf(index); dataset.Within(s.Data.Shards[shard].Unjudged, local) {
		return 1
	}
	return 0
}
