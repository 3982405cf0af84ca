package export

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

// A tokenFile is a header, and then the same number of bytes for each token.
type tokenFile struct {
	header []byte
	dtype  tensor.DType
	// lengthFirst puts each sample's length before it, in 32 bits.
	lengthFirst bool
	// labels is nil for a file of ids. Otherwise it turns a sample's labels into what is stored.
	labels func([]int64) []int64
}

const lengthBytes = 4

func (s *outputShard) tokenFile(name string, f tokenFile) File {
	file := recordFile{header: f.header, tokenBytes: int64(f.dtype.Size())}
	if f.lengthFirst {
		file.sampleBytes = lengthBytes
	}
	if f.labels != nil {
		file.content = "labels"
	}
	extras := dataset.Extras{Labels: f.labels != nil}
	file.encode = func(ctx context.Context, reader *pieceReader, p *piece, loaded *records) error {
		run, dense := p.denseRun()
		if dense && f.isStoredIn(p.shard) {
			return reader.copyStored(p, run, loaded)
		}
		loaded.data = slices.Grow(loaded.data, int(p.tokens*file.tokenBytes)+len(p.indices)*int(file.sampleBytes))
		if dense && f.labels == nil {
			return reader.scan(ctx, p, run, func(b *dataset.Block, indices []int64) {
				f.addBlock(loaded, b, reader.encodedIDs(b, f.dtype), p.base, indices)
			})
		}
		return reader.each(ctx, s.Data, p, sampleParts{Extras: extras}, func(sample *dataset.Sample) {
			loaded.data = f.appendWindow(loaded.data, sample)
			loaded.endSample()
		})
	}
	file.writeLong = func(ctx context.Context, out io.Writer, p *piece) error {
		var encoded []byte
		return p.windows(ctx, s.Data).each(extras, func(window *dataset.Sample, _ bool) (int, error) {
			encoded = f.appendWindow(encoded[:0], window)
			_, err := out.Write(encoded)
			return len(window.Tokens), err
		})
	}
	return File{
		Name: name, size: int64(len(f.header)) + s.tokens*file.tokenBytes + s.samples*file.sampleBytes, readsTokens: s.tokens,
		Write: func(ctx context.Context, out io.Writer) error { return s.writeRecords(ctx, out, file) },
	}
}

// isStoredIn reports whether a shard has the very bytes that the file wants, back to back.
func (f *tokenFile) isStoredIn(shard *dataset.Shard) bool {
	return f.labels == nil && !f.lengthFirst && shard.IDs.DType == f.dtype && shard.Gap == 0 && shard.ServesRows()
}

// copyStored reads a run's bytes into the records, and closes the gaps of the samples that the piece lacks.
func (r *pieceReader) copyStored(p *piece, run dataset.Run, loaded *records) error {
	r.bounds = tensor.Resize(r.bounds, int(run.End-run.First)+1)
	p.shard.Index.Bounds(r.bounds, run.First)
	ids, origin := &p.shard.IDs, r.bounds[0]
	width := int64(ids.DType.Size())
	stored := tensor.Resize(loaded.data, int((r.bounds[run.End-run.First]-origin)*width))
	if err := ids.Source.ReadFull(stored, ids.Offset+origin*width); err != nil {
		return cmp.Or(p.shard.Check(), err)
	}
	loaded.data = stored[:0]
	for _, index := range p.indices {
		i := index - p.base - run.First
		loaded.data = append(loaded.data, stored[(r.bounds[i]-origin)*width:(r.bounds[i+1]-origin)*width]...)
		loaded.endSample()
	}
	return p.shard.Check()
}

// appendWindow appends a sample, or one window of a long one.
func (f *tokenFile) appendWindow(dst []byte, s *dataset.Sample) []byte {
	if f.lengthFirst && s.Start == 0 {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(s.Length))
	}
	if f.labels != nil {
		return appendValues(dst, f.dtype, f.labels(labelsOf(s)))
	}
	return appendValues(dst, f.dtype, s.Tokens)
}

// addBlock is appendWindow for some samples of a block whose ids are encoded already.
func (f *tokenFile) addBlock(loaded *records, b *dataset.Block, encoded []byte, base int64, indices []int64) {
	data, bounds, width := loaded.data, loaded.bounds, f.dtype.Size()
	for _, index := range indices {
		start, end := int(b.Starts[index-base-b.First]), int(b.Ends[index-base-b.First])
		if f.lengthFirst {
			data = binary.LittleEndian.AppendUint32(data, uint32(end-start))
		}
		data = append(data, encoded[start*width:end*width]...)
		bounds = append(bounds, len(data))
	}
	loaded.data, loaded.bounds = data, bounds
}

// idFile returns a file of the shard's ids, back to back.
func (s *outputShard) idFile(name string, header []byte) File {
	return s.tokenFile(name, tokenFile{header: header, dtype: s.DType})
}

// appendValues appends integers as a type that holds them stores them.
func appendValues(dst []byte, dtype tensor.DType, values []int64) []byte {
	start, size := len(dst), len(values)*dtype.Size()
	dst = slices.Grow(dst, size)[:start+size]
	switch dtype.Size() {
	case 1:
		kernel.Convert(dst[start:], values)
	case 2:
		kernel.Convert(tensor.Cast[uint16](dst[start:]), values)
	case 4:
		kernel.Narrow(tensor.Cast[int32](dst[start:]), values)
	default:
		copy(dst[start:], tensor.Bytes(values))
	}
	return dst
}
