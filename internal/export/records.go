package export

import (
	"bufio"
	"context"
	"io"
)

const writeBufferSize = 64 << 10

// records are a piece's samples as bytes. Sample i has data[bounds[i]:bounds[i+1]].
type records struct {
	data   []byte
	bounds []int
}

func (r *records) endSample() { r.bounds = append(r.bounds, len(r.data)) }

func (r *records) between(from, to int) []byte { return r.data[r.bounds[from]:r.bounds[to]] }

// A recordFile is a header, and then a run of bytes for each sample.
type recordFile struct {
	header []byte
	// content tells apart the files of one shard that each have all its samples.
	content string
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
	p := pipeline[records]{outputShard: s}
	p.content, p.tokenBytes, p.sampleBytes, p.pieceSize = file.content, file.tokenBytes, file.sampleBytes, localPieceTokens
	p.keep = func(stretches []stretch[records], to *scratch) (records, error) {
		if stretches[0].long() && file.writeLong != nil {
			return records{}, nil
		}
		return keepRecords(stretches, to)
	}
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
			if each.long() && file.writeLong != nil {
				err = file.writeLong(ctx, buffered, &each.piece)
			} else {
				_, err = buffered.Write(each.loaded.between(each.from, each.to))
			}
			if err != nil {
				return err
			}
		}
		return buffered.Flush()
	}
	return p.run(ctx)
}
