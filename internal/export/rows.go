package export

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

const (
	idsColumn       = "input_ids"
	attentionColumn = "attention_mask"
	// maxRowTokens bounds a sample that becomes a row of a table, which is held in memory whole.
	maxRowTokens = 16 << 20
	// rowTokenBytes allows for ids, labels, masks and text, as they are read and as they are gathered.
	rowTokenBytes = 40
	// rowPieceTokens is large, so that few of the input's pages are split between two pieces.
	rowPieceTokens = 512 << 10
)

// A rowLayout says where the columns of the output's rows come from.
type rowLayout struct {
	// made are the columns that are made from the samples: none, the ids, or the ids and the labels.
	made []arrow.Field
	// copied are the input's columns that go along.
	copied []arrow.Field
	// cutsLists is set where a sample is a part of its row, so the columns in perToken are cut to match.
	cutsLists bool
	perToken  map[shardColumn]bool
	// keepsPadding is set where rows are copied whole although their samples lack the padding.
	keepsPadding bool
	schema       *arrow.Schema
}

// layOutRows copies the stored rows where they are the samples, and otherwise makes the ids and the labels anew.
func (p *Plan) layOutRows(ctx context.Context) (err error) {
	masksDiffer := !p.IDsOnly && p.masksDiffer()
	fromSamples := p.IDsOnly || masksDiffer || p.anyShard(isUnpacked) || p.anyShard(func(s *dataset.Shard) bool { return hasRows(s) && s.Table == nil })
	_, hasMisfit := p.firstMisfit()
	whole := p.Data.Side != "" || p.Data.Packed() // Cutting would spoil the other side, or the boundaries.
	l := &rowLayout{cutsLists: p.anyShard(func(s *dataset.Shard) bool { return hasRows(s) && !s.ServesRows() })}
	switch {
	case masksDiffer && (hasMisfit || p.anyShard(func(s *dataset.Shard) bool { return s.Mask.Lost })):
		return wouldLose("the shards store their masks differently, and some are damaged; laltweb check says which. Export them apart")
	case whole && fromSamples && !p.IDsOnly:
		return wouldLose("the shards are of different kinds, so their pairs or packed rows cannot be copied; export them apart")
	case whole && l.cutsLists && !fromSamples:
		l.cutsLists, l.keepsPadding = false, true
		p.note("pairs and packed rows are copied whole, with their padding")
	}
	if masksDiffer {
		p.note("the shards store their masks differently, so the copy has labels in their place")
	}
	if fromSamples {
		l.made = append(l.made, arrow.Field{Name: idsColumn, Type: arrow.ListOf(p.idType()), Nullable: true})
		if p.keepsLabels() {
			l.made = append(l.made, arrow.Field{Name: "labels", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64), Nullable: true})
		}
	}
	if l.cutsLists && !p.IDsOnly {
		if l.perToken, err = p.findPerTokenLists(ctx); err != nil {
			return err
		}
	}
	var stored arrow.Metadata
	if !p.IDsOnly {
		if l.copied, stored, err = p.commonColumns(l, fromSamples); err != nil {
			return err
		}
	}
	p.noteMixedColumns(l.copied)
	l.schema, p.rows = arrow.NewSchema(slices.Concat(l.made, l.copied), &stored), l
	return nil
}

func hasRows(s *dataset.Shard) bool { return s.Samples().Len() > 0 }

func isUnpacked(s *dataset.Shard) bool { return hasRows(s) && s.Samples().Len() != s.Index.Len() }

// masksDiffer reports whether tables take their labels from different columns.
// Joined as they are, some rows would have a null mask, which trains nothing.
func (p *Plan) masksDiffer() bool {
	var first *dataset.Shard
	return p.anyShard(func(s *dataset.Shard) bool {
		if !hasRows(s) || s.Table == nil || s.Mask.Lost {
			return false
		}
		first = cmp.Or(first, s)
		return !slices.Equal(s.Mask.Columns, first.Mask.Columns) || s.Mask.Shifted != first.Mask.Shifted
	})
}

// idType is Hugging Face's int32, unless the ids may not fit it.
func (p *Plan) idType() arrow.DataType {
	switch {
	case p.anyShard(func(s *dataset.Shard) bool { return s.DType == tensor.Uint64 }):
		return arrow.PrimitiveTypes.Uint64
	case NeedsInt64(p.Data):
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.PrimitiveTypes.Int32
}

func prepareTable(ctx context.Context, p *Plan) error {
	return cmp.Or(p.checkLengths(maxRowTokens), p.layOutRows(ctx))
}

// storedRowBytes estimates what a row's other columns add to its tokens.
func (p *Plan) storedRowBytes() (bytes int64) {
	if len(p.Data.OtherFields()) == 0 {
		return 0
	}
	for _, shard := range p.Data.Shards {
		bytes += shard.RowBytes() * shard.Samples().Len()
	}
	return bytes / p.Data.Len()
}

// writeBatches calls write with the shard's rows, in order, under the layout's schema.
func (s *outputShard) writeBatches(ctx context.Context, write func(arrow.RecordBatch) error) error {
	p := pipeline[[]arrow.Array]{outputShard: s}
	p.tokenBytes, p.sampleBytes, p.pieceSize, p.keep = rowTokenBytes, s.storedRowBytes(), rowPieceTokens, keepRows
	p.load = func(ctx context.Context, piece *piece, columns *[]arrow.Array) error {
		made, err := s.makeColumns(ctx, piece)
		if err != nil {
			return err
		}
		copied, err := s.copyColumns(ctx, piece)
		*columns = slices.Concat(made, copied)
		return err
	}
	p.write = func(_ context.Context, stretches []stretch[[]arrow.Array]) error {
		perBatch := 1
		if s.Shuffle {
			perBatch = p.shuffledBatchLen()
		}
		for group := range slices.Chunk(stretches, perBatch) {
			columns, err := sliceRows(group).join()
			if err == nil {
				err = write(array.NewRecordBatch(s.rows.schema, columns, -1))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return p.run(ctx)
}

func sliceRows(stretches []stretch[[]arrow.Array]) columnSlices {
	gathered := make(columnSlices, len(stretches[0].loaded))
	for _, each := range stretches {
		gathered.add(each.loaded, each.from, each.to)
	}
	return gathered
}

// makeColumns returns the columns that are made from a piece's samples.
func (s *outputShard) makeColumns(ctx context.Context, p *piece) (columns []arrow.Array, err error) {
	made := s.rows.made
	if len(made) == 0 {
		return nil, nil
	}
	reader := pieceReaders.Get().(*pieceReader)
	defer pieceReaders.Put(reader)
	offsets, values, types := make([]int32, 1, len(p.indices)+1), make([][]byte, len(made)), make([]tensor.DType, len(made))
	for i, field := range made {
		types[i], _ = tensor.ParseDType(field.Type.(*arrow.ListType).Elem().Name())
		values[i] = make([]byte, 0, int(p.tokens)*types[i].Size())
	}
	err = reader.each(ctx, s.Data, p, sampleParts{Extras: dataset.Extras{Labels: len(made) > 1}}, func(sample *dataset.Sample) {
		offsets = append(offsets, offsets[len(offsets)-1]+int32(sample.Length))
		if values[0] = appendValues(values[0], types[0], sample.Tokens); len(made) > 1 {
			values[1] = appendValues(values[1], types[1], labelsOf(sample))
		}
	})
	if err != nil {
		return nil, err
	}
	for i, field := range made {
		list := field.Type.(*arrow.ListType)
		elements := array.NewData(list.Elem(), int(p.tokens), []*memory.Buffer{nil, memory.NewBufferBytes(values[i])}, nil, 0, 0)
		columns = append(columns, newList(list, nil, offsets, elements))
	}
	return columns, nil
}

// newList returns a list whose row i has the elements from offsets[i] up to offsets[i+1]. A nil validity bitmap means no nulls.
func newList(t arrow.DataType, valid *memory.Buffer, offsets []int32, elements arrow.ArrayData) arrow.Array {
	nulls := 0
	if valid != nil {
		nulls = array.UnknownNullCount
	}
	buffers := []*memory.Buffer{valid, memory.NewBufferBytes(tensor.Bytes(offsets))}
	return array.MakeFromData(array.NewData(t, len(offsets)-1, buffers, []arrow.ArrayData{elements}, nulls, 0))
}
