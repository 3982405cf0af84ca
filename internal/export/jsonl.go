package export

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"laltweb/internal/dataset"
)

// jsonlFormat has a line for each sample: the stored line where there is one, and otherwise the sample's JSON with its row's columns.
var jsonlFormat = &format{
	name: "jsonl", extension: ".jsonl", namedBy: []string{".jsonl", ".ndjson"}, mediaType: "application/x-ndjson",
	holds: holdsColumns, prepare: prepareJSONL,
	files: func(s *outputShard) []File {
		return []File{{Name: s.name.String(), readsTokens: s.tokens, Write: compressing(s.name.extension, s.writeJSONL)}}
	},
}

func prepareJSONL(ctx context.Context, p *Plan) error {
	if err := p.layOutRows(ctx); err != nil {
		return err
	}
	if p.copiesLines() && p.anyShard(func(s *dataset.Shard) bool { return len(s.AllFields()) > len(s.Fields) }) {
		p.note("each line is copied as it is, without the columns that its folders give it")
	}
	return nil
}

// copiesLines reports whether the input's lines are the output's.
func (p *Plan) copiesLines() bool {
	return p.Include == Include{} && len(p.rows.made) == 0 && !p.rows.cutsLists && !p.anyShard(func(s *dataset.Shard) bool {
		_, hasLines := s.Table.(dataset.LineTable)
		return !hasLines && s.Samples().Len() > 0
	})
}

// compressing returns write with the compression that an extension names, if any.
func compressing(extension string, write func(context.Context, io.Writer) error) func(context.Context, io.Writer) error {
	return func(ctx context.Context, out io.Writer) (err error) {
		var compressed io.WriteCloser
		switch strings.ToLower(extension[strings.LastIndex(extension, ".")+1:]) {
		case "gz":
			compressed = gzip.NewWriter(out)
		case "zst", "zstd":
			compressed, _ = zstd.NewWriter(out) // It fails only on a bad option.
		default:
			return write(ctx, out)
		}
		return cmp.Or(write(ctx, compressed), compressed.Close())
	}
}

func (s *outputShard) writeJSONL(ctx context.Context, out io.Writer) error {
	if s.copiesLines() {
		return s.writeRecords(ctx, out, recordFile{tokenBytes: rowTokenBytes / 2, sampleBytes: s.storedRowBytes(), encode: copyLines})
	}
	w := s.newLineWriter()
	file := recordFile{tokenBytes: 8, sampleBytes: 80 + s.storedRowBytes(), encode: w.encode, writeLong: w.writeLong}
	if w.include != (Include{}) || len(w.keys) > 0 {
		file.tokenBytes = rowTokenBytes
	}
	if w.include.Spans {
		file.tokenBytes += 48
	}
	return s.writeRecords(ctx, out, file)
}

func copyLines(ctx context.Context, _ *pieceReader, p *piece, loaded *records) error {
	for rows := p.rows(); len(rows) > 0; {
		run := firstRun(p.shard, rows)
		row := run.First
		err := p.shard.Table.(dataset.LineTable).Lines(ctx, run, func(line []byte) error {
			if row++; rows[0] == row-1 {
				loaded.data, rows = append(append(loaded.data, line...), '\n'), rows[1:]
				loaded.endSample()
			}
			return nil
		})
		if err == nil && row != run.End {
			err = errMissingRows(p.shard, row)
		}
		if err != nil {
			return cmp.Or(p.shard.Check(), err)
		}
	}
	return p.shard.Check()
}
