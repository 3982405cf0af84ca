// Package arrow reads Arrow IPC streams and files (Feather 2), and with them
// the folders that Hugging Face's save_to_disk writes. Each row is a sample;
// package rows says which columns are read.
//
// A stream is a run of messages: the schema, then record batches and the
// dictionaries of other columns. Integers are little-endian.
//
//	ff ff ff ff  absent before Arrow 0.15
//	i32          length of the metadata; 0 ends the stream
//	metadata     a FlatBuffer with the body's length and, for a record batch,
//	             each array's length and null count and each buffer's place
//	body         the buffers. In a compressed batch (LZ4 or zstd) each starts
//	             with its i64 length once decompressed, or -1 if it was left as it is
//
// A file is "ARROW1", padding, a stream, a footer, the footer's i32 length and
// "ARROW1". It is walked as a stream, so one that is cut keeps its intact batches.
// Polars leaves out the two words in front of the schema; the footer then says where that ends.
//
// A list column has a bitmap of the rows that are not null, the rows' bounds, a
// bitmap of the values that are not null, and the values. The rows [7, 9], null, [4] are
//
//	validity 0b101   offsets 0 2 2 3   no bitmap   values 7 9 4
//
// list and large_list have such offsets, list_view and large_list_view have
// offsets and sizes, and fixed_size_list has neither. Indexing reads the
// bounds and skips the values.
//
// In a folder with a state.json, the Arrow files that it does not list are passed over.
package arrow

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/columnar"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/format/rows"
	"laltweb/internal/storage"
)

const (
	fileMagic    = "ARROW1"
	continuation = "\xff\xff\xff\xff"
)

// A table is one file. It implements [rows.Table].
type table struct {
	file *storage.File
	// framed is set for the file format.
	framed bool
	// owner keeps the schema in the page cache.
	owner pagecache.Owner
}

// Probe takes what begins like a stream or a file, or is named like one, so that
// a shard with a ruined start is reported. It also checks the manifests of save_to_disk.
func Probe(c *format.Candidate) (*format.Header, error) {
	if err := checkManifest(c); err != nil {
		return nil, err
	}
	t := &table{file: c.File, framed: bytes.HasPrefix(c.Head, []byte(fileMagic)), owner: pagecache.NewOwner()}
	if !t.framed && c.Ext() != ".arrow" && c.Ext() != ".arrows" && !startsWithSchema(c.Head, c.File.Size()) {
		return nil, nil
	}
	if err := checkListed(c); err != nil {
		return nil, err
	}
	container := "stream"
	if t.framed {
		container = "file"
	}
	claims := map[string]any{"container": container}
	return &format.Header{Format: "arrow", Files: []*storage.File{c.File}, Claims: claims, Reader: rows.Reader{Table: t}}, nil
}

// schema reads the schema once for discovery, indexing and look-ups, while it stays in the cache.
func (t *table) schema() (*schema, error) {
	return pagecache.Get(t.owner, 0, func() (*schema, error) {
		s, err := openStream(t.file, t.framed)
		if err != nil {
			return nil, err
		}
		schema, err := s.readSchema()
		if err != nil {
			return nil, fmt.Errorf("the file's %d bytes do not begin with an intact Arrow schema: %w", t.file.Size(), err)
		}
		return schema, nil
	})
}

func (t *table) Fields() ([]dataset.Field, error) {
	schema, err := t.schema()
	if err != nil {
		return nil, err
	}
	return schema.fields, nil
}

func (t *table) IndexLists(ctx context.Context, task *format.Task, names []string) (*dataset.Layout, error) {
	schema, err := t.schema()
	if err != nil {
		return nil, err
	}
	s, builder := schema.rest(t.file), columnar.NewBuilder(schema.fields, names)
	b := listIndexer{cursor: &s.cursor, schema: schema, builder: builder, order: builder.InFileOrder(), chunks: make([]columnar.Chunk, len(names))}
	places, damage := s.walk(task.Advance, func(batch *message) (int64, error) {
		err := b.add(batch)
		return builder.Len(), cmp.Or(err, ctx.Err())
	})
	layout, err := builder.Finish(damage)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if damage == nil && !t.framed {
		layout.Faults = format.TrailingBytes(t.file, s.offset, "the stream ends there, so files were probably joined with cat")
	}
	layout.Private = append(layout.Private, columnar.BytesOf(places)...)
	return layout, nil
}

func (t *table) OpenLists(layout *dataset.Layout) (rows.Opened, error) {
	opened, rest, err := columnar.OpenLists(t.file, layout, columnar.PlainDecoders)
	opened.Table = t.records(columnar.RecordsOf[place](rest))
	return opened, err
}
