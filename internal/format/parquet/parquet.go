// Package parquet reads Parquet files. Each row is a sample; package rows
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
	"laltweb/internal/format/pagecache"
	"laltweb/internal/format/rows"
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

// A table is one file. It implements [rows.Table].
type table struct {
	file *storage.File
	// owner keeps the footer and the other columns' pages in the page cache, by their places in the file.
	owner pagecache.Owner
}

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
	reader := rows.Reader{Table: table{c.File, pagecache.NewOwner()}}
	return &format.Header{Format: "parquet", Files: []*storage.File{c.File}, Reader: reader}, nil
}

// footer reads the footer once for discovery, indexing and look-ups, while it stays in the cache.
func (t table) footer() (*footer, error) {
	return pagecache.Get(t.owner, t.file.Size(), func() (*footer, error) { return readFooter(t.file) })
}

func (t table) Fields() ([]dataset.Field, error) {
	footer, err := t.footer()
	if err != nil {
		return nil, err
	}
	return footer.fields, nil
}

func (t table) IndexLists(ctx context.Context, task *format.Task, names []string) (*dataset.Layout, error) {
	footer, err := t.footer()
	if err != nil {
		return nil, err
	}
	builder := columnar.NewBuilder(footer.fields, names)
	x := indexer{file: t.file, groups: footer.RowGroups, columns: footer.columns, lists: len(names), builder: builder, task: task}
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

func (t table) OpenLists(layout *dataset.Layout) (rows.Opened, error) {
	opened, _, err := columnar.OpenLists(t.file, layout, decoders)
	opened.Table = &records{table: t}
	return opened, err
}

// An indexer indexes the lists of all row groups.
type indexer struct {
	file    *storage.File
	groups  []pq.RowGroup
	columns []*node
	lists   int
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
	chunks := make([]columnar.Chunk, (end-first)*x.lists)
	err := columnar.Each(len(chunks), x.workers(), func(i int) error {
		if field, wanted := x.builder.Field(i % x.lists); wanted {
			group, chunk := &x.groups[first+i/x.lists], &chunks[i]
			if chunk.Err = columnar.CheckRows(x.file, x.builder.Len(), group.NumRows); chunk.Err == nil {
				list := listIndexer{Chunk: chunk, leaf: x.columns[field].leaf, rows: group.NumRows, advance: x.task.Advance}
				chunk.Err = pool.Recover(func() error { return list.index(ctx, x.file, group) })
			}
		}
		return ctx.Err()
	})
	for i := 0; i < end-first && err == nil; i++ {
		if err = x.builder.Add(chunks[i*x.lists:][:x.lists]); err != nil {
			err = fmt.Errorf("row group %d of %d: %w", first+i, len(x.groups), err)
		}
	}
	return err
}
