package export

import (
	"bufio"
	"context"
	"io"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

const writeBufferSize = 64 << 10

// records are a piece's samples as bytes. Sample i has data[bounds[i]:bounds[i+1]].
type records struct {
	data   []byte
	bounds []int
}

func (r *records) endSample() { r.bounds = append(r.bounds, len(r.data)) }

// A recordFile is a header, and then a run of bytes for each sample.
type recordFile struct {
	header []byte
	// tokenBytes and sampleBytes estimate the size of a record.
	tokenBytes, sampleBytes int64
	// encode adds each of a piece's samples to the records.
	encode func(context.Context, *pieceReader, *piece, *records) error
	// writeLong writes the one sample of a long piece. If it is nil, encode takes those too.
	writeLong func(context.Context, io.Writer, *piece) error
}

// writeRecords writes no byte until its source is known not to have changed, so a failure can only cut the file short.
func (s *outputShard) writeRecords(ctx context.Context, out io.Writer, file recordFile) error {
	buffered := bufio.NewWriterSize(out, writeBufferSize)
	_, _ = buffered.Write(file.header) // The next write repeats a failure.
	p := pipeline[records]{outputShard: s, tokenBytes: file.tokenBytes, sampleBytes: file.sampleBytes, pieceSize: localPieceTokens}
	p.load = func(ctx context.Context, piece *piece, loaded *records) error {
		if piece.long() && file.writeLong != nil {
			return nil
		}
		reader := pieceReaders.Get().(*pieceReader)
		defer pieceReaders.Put(reader)
		loaded.data, loaded.bounds = loaded.data[:0], append(loaded.bounds[:0], 0)
		return file.encode(ctx, reader, piece, loaded)
	}
	p.write = func(ctx context.Context, stretches []stretch[records]) (err error) {
		for _, each := range stretches {
			if r := &each.loaded; each.long() && file.writeLong != nil {
				err = file.writeLong(ctx, buffered, &each.piece)
			} else {
				_, err = buffered.Write(r.data[r.bounds[each.from]:r.bounds[each.to]])
			}
			if err != nil {
				return err
			}
		}
		return buffered.Flush()
	}
	return p.run(ctx)
}

// A tokenFile is a header, and then the same number of bytes for each token and for each sample.
type tokenFile struct {
	header                  []byte
	tokenBytes, sampleBytes int64
	extras                  dataset.Extras
	// encode appends a sample, or one window of a long one.
	encode func(dst []byte, s *dataset.Sample) []byte
}

func (s *outputShard) tokenFile(name string, file tokenFile) File {
	size := int64(len(file.header)) + s.tokens*file.tokenBytes + s.samples*file.sampleBytes
	encode := func(ctx context.Context, reader *pieceReader, p *piece, loaded *records) error {
		loaded.data = slices.Grow(loaded.data, int(p.tokens*file.tokenBytes)+len(p.indices)*int(file.sampleBytes))
		return reader.each(ctx, s.Data, p, need{Extras: file.extras}, func(sample *dataset.Sample) {
			loaded.data = file.encode(loaded.data, sample)
			loaded.endSample()
		})
	}
	writeLong := func(ctx context.Context, out io.Writer, p *piece) error {
		var encoded []byte
		return p.windows(ctx, s.Data).each(file.extras, func(window *dataset.Sample, _ bool) (int, error) {
			encoded = file.encode(encoded[:0], window)
			_, err := out.Write(encoded)
			return len(window.Tokens), err
		})
	}
	return File{Name: name, size: size, readsTokens: s.tokens, Write: func(ctx context.Context, out io.Writer) error {
		return s.writeRecords(ctx, out, recordFile{file.header, file.tokenBytes, file.sampleBytes, encode, writeLong})
	}}
}

// idFile returns a file of the shard's ids, back to back.
func (s *outputShard) idFile(name string, header []byte) File {
	return s.tokenFile(name, tokenFile{
		header: header, tokenBytes: int64(s.DType.Size()),
		encode: func(dst []byte, sample *dataset.Sample) []byte { return appendValues(dst, s.DType, sample.Tokens) },
	})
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
