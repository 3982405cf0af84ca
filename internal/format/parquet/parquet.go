// Package parquet reads Parquet files. Each row is a sample; package columnar
// says which columns are read. Integers are little-endian.
//
//	"PAR1"
//	row groups  for each column a run of pages, perhaps led by a dictionary
//	footer      the schema and each column chunk's place, in Thrift
//	u32         length of the footer
//	"PAR1"
//
// A data page is a Thrift header, repetition levels, definition levels and the
// values that are not null. Version 1 compresses all three together and gives
// each run of levels a u32 length; version 2 compresses the values only. A
// repetition level of 0 starts a row. With optional lists of optional values,
// the rows [7, 9], null, [], [4] are
//
//	repetition 0 1 0 0 0   definition 3 3 0 1 3   values 7 9 4
//
// Indexing decodes the levels, and so needs no page index. It verifies the
// pages' checksums where the writer left any; without them, damage among a
// page's values shows only when they are read.
//
// Values may be plain, dictionary, delta or byte-stream-split encoded, and
// compressed with Snappy, gzip, Brotli, zstd or LZ4. Encrypted files, LZO and
// Hadoop's framing of LZ4 are refused by name.
package parquet

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/columnar"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"

	// Row groups are indexed side by side, in rounds of about this many rows.
	roundRows = 1 << 20
	// remoteChunksAtOnce is low because many remote shards are indexed at once.
	remoteChunksAtOnce = 4
)

type reader struct{ file *storage.File }

// Probe takes what begins like a Parquet file or is named like one, so that a
// shard with a ruined start is reported. It leaves the footer unread.
func Probe(c *format.Candidate) (*format.Header, error) {
	// A page header, or in a file without rows the footer, starts with this Thrift field.
	const firstField = "\x15"
	switch {
	case !bytes.HasPrefix(c.Head, []byte(magic+firstField)) && c.Ext() != ".parquet":
		return nil, nil
	case slices.Contains([]string{"_metadata", "_common_metadata"}, c.File.Name()):
		return nil, format.NotData("a summary of other Parquet files")
	}
	return &format.Header{Format: "parquet", Files: []*storage.File{c.File}, Reader: reader{c.File}}, nil
}

func (r reader) Index(ctx context.Context, task *format.Task) (*dataset.Layout, error) {
	footer, err := readFooter(r.file)
	if err != nil {
		return nil, err
	}
	fields, leaves, err := describe(footer.Schema)
	if err != nil {
		return nil, err
	}
	builder, err := columnar.NewBuilder(fields, task.Column)
	if err != nil {
		return nil, err
	}
	x := indexer{file: r.file, groups: footer.RowGroups, leaves: leaves, builder: builder, task: task}
	var damage error
	for first := 0; first < len(x.groups) && damage == nil && ctx.Err() == nil; {
		end := x.roundEnd(first)
		damage, first = x.addRound(ctx, first, end), end
	}
	if damage == nil && builder.Len() != footer.NumRows {
		damage = fmt.Errorf("the footer counts %d rows, but its row groups hold %d", footer.NumRows, builder.Len())
	}
	layout, err := builder.Finish(damage)
	return layout, cmp.Or(ctx.Err(), err)
}

func (r reader) Columns(layout *dataset.Layout) (dataset.Columns, error) {
	return columnar.Columns(r.file, layout, decode)
}

type indexer struct {
	file    *storage.File
	groups  []pq.RowGroup
	leaves  []leaf
	builder *columnar.Builder
	task    *format.Task
}

func (x *indexer) workers() int {
	if x.file.Remote() {
		return remoteChunksAtOnce
	}
	return pool.Workers()
}

func (x *indexer) roundEnd(first int) int {
	end, rows := first, int64(0)
	for ; end < len(x.groups) && (rows < roundRows || end-first < x.workers()); end++ {
		rows += min(max(x.groups[end].NumRows, 0), roundRows)
	}
	return end
}

// addRound indexes the row groups from first up to end, and returns the first damage.
func (x *indexer) addRound(ctx context.Context, first, end int) error {
	const roles = int(columnar.Roles)
	chunks := make([][roles]columnar.Chunk, end-first)
	err := columnar.Each(roles*len(chunks), x.workers(), func(i int) error {
		if field, ok := x.builder.Field(columnar.Role(i % roles)); ok {
			group, chunk := &x.groups[first+i/roles], &chunks[i/roles][i%roles]
			if chunk.Err = columnar.CheckRows(x.file, x.builder.Len(), group.NumRows); chunk.Err == nil {
				w := walker{Chunk: chunk, leaf: x.leaves[field], rows: group.NumRows, advance: x.task.Advance}
				chunk.Err = pool.Recover(func() error { return w.walk(ctx, x.file, group) })
			}
		}
		return ctx.Err()
	})
	for i := 0; i < len(chunks) && err == nil; i++ {
		if err = x.builder.Add(&chunks[i]); err != nil {
			err = fmt.Errorf("row group %d of %d: %w", first+i, len(x.groups), err)
		}
	}
	return err
}
