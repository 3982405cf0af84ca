package arrow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/columnar"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/storage"
)

// A place is where a record batch or a dictionary batch is. It is kept in the layout as it is in memory.
type place struct {
	offset int64
	// rows counts the file's intact rows up to the message's end.
	rows int64
	// dictionary is the id of a dictionary batch.
	dictionary int64
	kind       placeKind
}

type placeKind int64

const (
	batchPlace placeKind = iota
	dictionaryPlace
	deltaPlace
)

func placeOf(m *message, offset, rows int64) place {
	switch {
	case m.kind == recordBatch:
		return place{offset, rows, 0, batchPlace}
	case m.isDelta:
		return place{offset, rows, m.dictionary, deltaPlace}
	}
	return place{offset, rows, m.dictionary, dictionaryPlace}
}

// records implements [dataset.Table].
type records struct {
	*table
	places  []place
	buffers *columnar.Buffers
	// dictionaries owns those in the page cache, by the number of their last message.
	dictionaries pagecache.Owner
}

// OpenTable returns a file that need not hold ids, and a run that covers its rows. Any damage is an error.
func OpenTable(file *storage.File) (dataset.Table, dataset.Run, error) {
	head, err := file.Head(format.HeadSize)
	if err = cmp.Or(err, storage.CheckNotPlaceholder("it", head)); err != nil {
		return nil, dataset.Run{}, err
	} else if bytes.HasPrefix(head, []byte("FEA1")) {
		return nil, dataset.Run{}, errors.New("it is in Feather's first version; save it again with a current pyarrow")
	}
	t := &table{file: file, framed: bytes.HasPrefix(head, []byte(fileMagic)), owner: pagecache.NewOwner()}
	schema, err := t.schema()
	if err != nil {
		return nil, dataset.Run{}, err
	}
	var rows dataset.Run
	places, err := schema.rest(file).walk(func(int64) {}, func(batch *message) (int64, error) {
		err := columnar.CheckRows(file, rows.End, batch.rows)
		rows.End += batch.rows
		return rows.End, err
	})
	return t.records(places), rows, err
}

func (t *table) records(places []place) *records {
	return &records{table: t, places: places, buffers: columnar.NewBuffers(t.file), dictionaries: pagecache.NewOwner()}
}

func (r *records) Schema() (*arrow.Schema, error) {
	schema, err := r.schema()
	if err != nil {
		return nil, err
	}
	return schema.Schema, nil
}

func (r *records) Records(ctx context.Context, rows dataset.Run, columns []string, visit func(arrow.RecordBatch) error) error {
	schema, err := r.schema()
	if err != nil {
		return err
	}
	projected, numbers, err := columnar.Project(schema.Schema, columns)
	for row := rows.First; row < rows.End && err == nil; {
		number := sort.Search(len(r.places), func(i int) bool { return r.places[i].rows > row })
		var first int64
		if number > 0 {
			first = r.places[number-1].rows
		}
		var reader *arrayReader
		if reader, err = r.openBatch(schema, number, schema.starts[len(schema.fields)]); err != nil {
			break
		}
		step := columnar.BatchRows(reader.rows, reader.bodySize)
		for end := min(rows.End, r.places[number].rows); row < end && err == nil; {
			n := min(step, end-row)
			var arrays []arrow.Array
			if arrays, err = reader.readColumns(numbers, row-first, n); err == nil {
				err = cmp.Or(ctx.Err(), visit(array.NewRecordBatch(projected, arrays, n)))
			}
			row += n
		}
	}
	return err
}

// openBatch reads the metadata of one of the places, whose arrays end at total.
func (r *records) openBatch(schema *schema, number int, total position) (*arrayReader, error) {
	s := schema.rest(r.file)
	s.offset = r.places[number].offset
	m, err := s.next()
	if err == nil {
		err = m.checkShape(total)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the batch at byte %d: %w", r.file.Name(), r.places[number].offset, err)
	}
	return &arrayReader{message: m, records: r, schema: schema, place: number, cursor: &s.cursor}, nil
}

// A dictionary is the values that a column's indices stand for.
type dictionary struct{ arrow.Array }

func (d dictionary) Size() int { return int(d.Data().SizeInBytes()) }

// dictionary returns the values of a dictionary-encoded array in one of the
// places. In a stream they are those sent before it. A file has only one set,
// which Polars writes last.
func (r *records) dictionary(t *arrow.DictionaryType, user *arrayReader) (dictionary, error) {
	var messages []int
	for i, p := range r.places {
		switch {
		case p.kind == batchPlace || p.dictionary != user.schema.dictionaries[t] || i >= user.place && !r.framed:
		case p.kind == deltaPlace:
			messages = append(messages, i)
		default:
			messages = append(messages[:0], i)
		}
	}
	if messages == nil || r.places[user.place].kind != batchPlace {
		return dictionary{}, errors.New("its dictionary is missing, or is inside another, which is not supported")
	}
	return pagecache.Get(r.dictionaries, int64(messages[len(messages)-1]), func() (dictionary, error) {
		var total position
		total.pass(t.ValueType, user.version)
		var parts []arrow.Array
		for _, number := range messages {
			reader, err := r.openBatch(user.schema, number, total)
			if err != nil {
				return dictionary{}, err
			}
			part, err := reader.readArray(t.ValueType, position{}, 0, reader.rows)
			if err != nil {
				return dictionary{}, err
			}
			parts = append(parts, part)
		}
		if len(parts) == 1 {
			return dictionary{parts[0]}, nil
		}
		joined, err := array.Concatenate(parts, memory.DefaultAllocator)
		return dictionary{joined}, err
	})
}
