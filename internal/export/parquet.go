package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"laltweb/internal/pool"
)

const (
	// parquetPageBytes is small, because a reader decodes a whole page to reach one row.
	parquetPageBytes = 256 << 10
	// maxRowGroupBytes is of encoded data. Decoded, that is near the 100 MB that Hugging Face aims at.
	maxRowGroupBytes = 24 << 20
	// maxStatisticBytes leaves out the least and greatest of long texts, which the writer holds for each page until the file ends.
	maxStatisticBytes = 128
	// arrowSchemaKey has the types that Parquet's own schema cannot tell apart, such as list and large_list.
	arrowSchemaKey = "ARROW:schema"
)

// parquetFormat is written with arrow-go's column writers. Its package pqarrow
// would spare parquet_schema.go and parquet_levels.go, but links gRPC into the binary.
var parquetFormat = &format{
	name: "parquet", extension: ".parquet", namedBy: []string{".parquet"}, mediaType: "application/vnd.apache.parquet",
	holds: holdsColumns, prepare: prepareParquet,
	files: func(s *outputShard) []File {
		return []File{{Name: s.name.String(), readsTokens: s.tokens, Write: s.writeParquet}}
	},
}

func prepareParquet(ctx context.Context, p *Plan) error {
	if err := prepareTable(ctx, p); err != nil {
		return err
	}
	_, _, err := parquetSchema(p.rows.schema)
	return err
}

func (s *outputShard) writeParquet(ctx context.Context, out io.Writer) error {
	root, leaves, err := parquetSchema(s.rows.schema)
	if err != nil {
		return err
	}
	keyValues, err := parquetMetadata(s.rows.schema)
	if err != nil {
		return err
	}
	buffered, allocator := bufio.NewWriterSize(out, writeBufferSize), new(chunkAllocator)
	groupBytes := min(maxRowGroupBytes, s.memory/4)
	properties := parquetProperties(leaves, groupBytes, allocator)
	writer, err := file.NewParquetWriterWithError(buffered, root, file.WithWriterProps(properties), file.WithWriteMetadata(keyValues))
	if err != nil {
		return err
	}
	var group file.BufferedRowGroupWriter
	err = s.writeBatches(ctx, func(batch arrow.RecordBatch) (err error) {
		if group == nil || group.TotalBytesWritten() >= groupBytes {
			allocator.dropSpare()
			if group, err = writer.AppendBufferedRowGroupChecked(); err != nil {
				return err
			}
		}
		// A buffered group's columns write to memory, so no slow reader holds up the pool.
		// One worker takes all leaves of a field, as an array counts its nulls lazily and without a lock.
		return pool.Parallel(ctx, int(batch.NumCols()), func(_, field int) error {
			for i, leaf := range leaves {
				if leaf.path[0].child != field {
					continue
				}
				column, err := group.Column(i)
				if err == nil {
					err = leaf.write(column, batch)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	return cmp.Or(writer.Close(), buffered.Flush())
}

// parquetProperties stores lists of integers as deltas. That is twice as fast as a
// dictionary, and a tenth larger. They get no statistics, as no query uses them.
func parquetProperties(leaves []*leaf, groupBytes int64, allocator *chunkAllocator) *parquet.WriterProperties {
	properties := []parquet.WriterProperty{
		parquet.WithCreatedBy("laltweb"), parquet.WithCompression(compress.Codecs.Snappy), parquet.WithAllocator(allocator),
		parquet.WithDataPageSize(parquetPageBytes), parquet.WithBatchSize(8 << 10), parquet.WithMaxStatsSize(maxStatisticBytes),
		parquet.WithDictionaryPageSizeLimit(min(parquet.DefaultDictionaryPageSizeLimit, groupBytes/4)), // A group's size leaves it out.
		parquet.WithPageIndexEnabled(true), // This also makes each page start with a row.
	}
	for _, l := range leaves {
		if l.repeated() && l.integers {
			properties = append(properties, parquet.WithDictionaryFor(l.name, false), parquet.WithStatsFor(l.name, false),
				parquet.WithEncodingFor(l.name, parquet.Encodings.DeltaBinaryPacked))
		}
	}
	return parquet.NewWriterProperties(properties...)
}

func parquetMetadata(schema *arrow.Schema) (metadata.KeyValueMetadata, error) {
	keyValues, stored := metadata.NewKeyValueMetadata(), schema.Metadata()
	for i, key := range stored.Keys() {
		if key != arrowSchemaKey {
			if err := keyValues.Append(key, stored.Values()[i]); err != nil {
				return nil, err
			}
		}
	}
	// A stream of no batches is the schema's message, and a mark of the end.
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close(); err != nil {
		return nil, err
	}
	err := keyValues.Append(arrowSchemaKey, base64.StdEncoding.EncodeToString(stream.Bytes()))
	return keyValues, err
}
