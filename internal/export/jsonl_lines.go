package export

import (
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// A lineWriter writes each sample's JSON, with its row's columns as more members.
type lineWriter struct {
	*outputShard
	include Include
	// keys has the name in a line of each copied column, or "" for one that the sample's own members stand for.
	keys []string
}

func (s *outputShard) newLineWriter() *lineWriter {
	w := &lineWriter{outputShard: s, include: s.Include}
	if len(s.rows.made) > 1 {
		w.include.Labels, w.include.fillsLabels = true, true
	}
	for _, field := range s.rows.copied {
		key := field.Name
		used := s.anyShard(func(shard *dataset.Shard) bool { return isUsed(shard, key) })
		switch {
		case used && w.include.hasKey(key), !used && w.include.Columns, s.isTokens(key):
			key = ""
		case w.include.hasKey(key):
			key = "columns." + key
		}
		w.keys = append(w.keys, key)
	}
	return w
}

// isTokens reports whether a column is what a line has as its tokens. Ids under any other name go
// along, so that the flag which chose them works on the copy. So do ids that keep their padding.
func (p *Plan) isTokens(column string) bool {
	return column == idsColumn && !p.rows.keepsPadding &&
		p.anyShard(func(s *dataset.Shard) bool { return len(s.Lists) > 0 && s.Lists[0].Name == column })
}

func (w *lineWriter) encode(ctx context.Context, reader *pieceReader, p *piece, loaded *records) error {
	if run, dense := p.denseRun(); dense && w.include == (Include{}) && len(w.keys) == 0 && p.shard.DType.FitsInt32() {
		return reader.scan(ctx, p, run, func(b *dataset.Block, indices []int64) { addPlainLines(loaded, b, p.base, indices) })
	}
	members, err := w.membersOf(ctx, p)
	if err != nil {
		return err
	}
	// With no output, the encoder only appends.
	e, i := &reader.json, 0
	e.out, e.buf, e.err = nil, loaded.data, nil
	err = reader.each(ctx, w.Data, p, sampleParts{w.include.Extras(), w.include.Source}, func(sample *dataset.Sample) {
		e.Sample(w.Data, sample, w.include, members(i)...)
		e.Raw("\n")
		loaded.bounds, i = append(loaded.bounds, len(e.buf)), i+1
	})
	loaded.data, e.buf = e.buf, nil
	return cmp.Or(err, e.err)
}

// addPlainLines is a fast path of [Encoder.Sample], for some whole samples of a block and nothing but their ids.
func addPlainLines(loaded *records, b *dataset.Block, base int64, indices []int64) {
	e, bounds := Encoder{buf: loaded.data}, loaded.bounds
	for _, index := range indices {
		ids := b.Sample(int(index - base - b.First))
		e.Raw(`{"index":`)
		e.Int(index)
		e.Raw(`,"length":`)
		e.Int(int64(len(ids)))
		e.Raw(`,"start":0,"truncated":false,"tokens":[`)
		if len(ids) > 0 {
			e.buf = appendIDs(e.buf, ids, false)
			e.buf = e.buf[:len(e.buf)-len(",")]
		}
		e.Raw("]}\n")
		bounds = append(bounds, len(e.buf))
	}
	loaded.data, loaded.bounds = e.buf, bounds
}

func (w *lineWriter) writeLong(ctx context.Context, out io.Writer, p *piece) error {
	members, err := w.membersOf(ctx, p)
	if err != nil {
		return err
	}
	e := Encoder{out: out}
	e.longSample(w.Data, p.windows(ctx, w.Data), w.include, members(0))
	e.Raw("\n")
	return e.Flush()
}

// membersOf reads a piece's columns. It returns the further members of its ith sample, which last until the next call.
func (w *lineWriter) membersOf(ctx context.Context, p *piece) (func(i int) []Member, error) {
	if len(w.keys) == 0 && !w.include.Columns && !w.include.Measures {
		return func(int) []Member { return nil }, nil
	}
	columns, err := w.storedColumns(ctx, p)
	var others [][]byte
	if err == nil && w.include.Columns {
		samples := make([]dataset.Sample, len(p.indices))
		for i, index := range p.indices {
			samples[i] = w.Data.Find(index, 0, 0)
		}
		others, err = dataset.OtherColumnsJSON(ctx, samples)
	}
	var members []Member
	var values valueEncoder
	return func(i int) []Member {
		members, values.buf = members[:0], values.buf[:0]
		if others != nil {
			members = append(members, Member{"columns", others[i]})
		}
		if w.include.Measures {
			members = append(members, Member{"measures", p.measures[i]})
		}
		for k, column := range columns {
			if column != nil && w.keys[k] != "" {
				members = append(members, Member{w.keys[k], values.encode(column, i)})
			}
		}
		return members
	}, err
}

// A valueEncoder is [dataset.AppendJSON] with a fast path for lists of integers, which are most of a row.
type valueEncoder struct {
	Encoder
	integers []int64
}

func (v *valueEncoder) encode(column arrow.Array, i int) []byte {
	start := len(v.buf)
	if lists, ok := column.(array.ListLike); ok && lists.IsValid(i) && lists.ListValues().NullN() == 0 {
		if dtype, _ := tensor.ParseDType(lists.ListValues().DataType().Name()); dtype.IsInteger() {
			from, to := lists.ValueOffsets(i)
			v.integers = tensor.Resize(v.integers, int(to-from))
			tensor.Convert(v.integers, dtype, valueBytes(lists.ListValues(), int(from), int(to)))
			v.IDs(v.integers, dtype == tensor.Uint64)
			return v.buf[start:]
		}
	}
	v.buf = dataset.AppendJSON(v.buf, column, i)
	return v.buf[start:]
}

// valueBytes returns the stored bytes of a stretch of an array whose values have a fixed width.
func valueBytes(values arrow.Array, from, to int) []byte {
	if from == to {
		return nil
	}
	data := values.Data()
	width := data.DataType().(arrow.FixedWidthDataType).Bytes()
	return data.Buffers()[1].Bytes()[(data.Offset()+from)*width : (data.Offset()+to)*width]
}
