package columnar

import (
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format/rows"
	"laltweb/internal/storage"
)

// An UnusableError ends a [Chunk] at a row that is well formed, but is not one list of numbers.
type UnusableError string

func (e UnusableError) Error() string { return string(e) }

// The unusable rows.
const (
	ErrNullValue    UnusableError = "a list holds a null"
	ErrSeveralLists UnusableError = "a row holds several lists, or none; flatten the column so that each row is one list"
)

// IsUnusable reports whether err is an [UnusableError].
func IsUnusable(err error) bool {
	_, ok := errors.AsType[UnusableError](err)
	return ok
}

// A Chunk is what indexing found of one column in one record batch or row group.
type Chunk struct {
	// Lengths are those of the intact rows.
	Lengths  []int64
	NullRows bool
	// PageTable locates the values of those rows, and perhaps some that follow.
	PageTable
	// Err says why the next row cannot be read, if there is one.
	Err error
}

// Reset empties the chunk and keeps its memory.
func (c *Chunk) Reset() {
	*c = Chunk{Lengths: c.Lengths[:0], PageTable: PageTable{extents: c.extents[:0], pages: c.pages[:0]}}
}

// CheckRows refuses a count of rows that only a corrupt file would claim.
// Empty rows take no space, so nothing else ties the count to the file's size.
func CheckRows(file *storage.File, before, rows int64) error {
	if limit := 1<<22 + 16*file.Size(); rows < 0 || rows > limit-before {
		return fmt.Errorf("it claims %d rows, where a file of %d bytes may have %d in all", rows, file.Size(), limit)
	}
	return nil
}

// A Builder joins a file's chunks into a layout.
type Builder struct {
	fields   []dataset.Field
	lists    []list
	nullRows bool
}

// A list is one column so far.
type list struct {
	// field is the column's number in the file.
	field int
	table PageTable
	// Most lists are as long as the first, row for row. So lengths is nil until a
	// chunk differs, and then has the rows from number since on.
	lengths *dataset.IndexBuilder
	since   int64
	// problem says why the column was given up.
	problem string
}

// NewBuilder starts on the named columns, which must be among fields. The first holds the ids.
func NewBuilder(fields []dataset.Field, names []string) *Builder {
	b := &Builder{fields: fields, lists: make([]list, len(names))}
	for i, name := range names {
		b.lists[i].field = slices.IndexFunc(fields, func(f dataset.Field) bool { return f.Name == name })
	}
	b.lists[0].lengths = new(dataset.IndexBuilder)
	return b
}

// Field returns the number of a list's column, and whether it is still wanted.
func (b *Builder) Field(list int) (number int, wanted bool) {
	return b.lists[list].field, b.lists[list].problem == ""
}

// InFileOrder returns the lists' numbers in the order of their columns, in which a [Cursor] never goes back.
func (b *Builder) InFileOrder() []int {
	order := make([]int, len(b.lists))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(x, y int) int { return b.lists[x].field - b.lists[y].field })
	return order
}

// Len returns the number of rows so far.
func (b *Builder) Len() int64 { return b.lists[0].lengths.Len() }

// Add takes a chunk for each list, and appends the rows that are intact in all.
// If some are not, it returns the cause, and only [Builder.Finish] may follow.
func (b *Builder) Add(chunks []Chunk) (damage error) {
	intact := len(chunks[0].Lengths)
	for i := range b.lists {
		l, chunk := &b.lists[i], &chunks[i]
		name := b.fields[l.field].Name
		unusable, _ := errors.AsType[UnusableError](chunk.Err)
		switch {
		case l.problem != "" || chunk.Err == nil || i > 0 && len(chunk.Lengths) >= intact:
		case i > 0 && unusable != "" && !rows.IsEssential(name):
			*l = list{field: l.field, problem: unusable.Error()}
		default:
			intact, damage = len(chunk.Lengths), fmt.Errorf("column %q: %w", name, chunk.Err)
		}
	}
	before := b.Len()
	for i := range b.lists {
		l := &b.lists[i]
		if l.problem != "" {
			continue
		}
		lengths := chunks[i].Lengths[:intact]
		if l.lengths == nil && !slices.Equal(lengths, chunks[0].Lengths[:intact]) {
			l.lengths, l.since = new(dataset.IndexBuilder), before
		}
		if l.lengths != nil {
			dataset.AddAll(l.lengths, lengths)
		}
		l.table.append(&chunks[i].PageTable)
	}
	b.nullRows = b.nullRows || chunks[0].NullRows
	return damage
}

// Finish returns the layout of the rows so far. Damage is what stopped the
// walk, if anything did. A failure to read is not damage, and is returned; so
// is finding that not even the first row is one list.
func (b *Builder) Finish(damage error) (*dataset.Layout, error) {
	if storage.IsReadError(damage) || b.Len() == 0 && errors.Is(damage, ErrSeveralLists) {
		return nil, damage
	}
	layout := &dataset.Layout{DType: b.fields[b.lists[0].field].DType}
	if damage != nil {
		layout.Problem = fmt.Sprintf("nothing can be read from sample %d on: %v", b.Len(), damage)
	}
	if b.nullRows {
		layout.Assumed = []string{"null rows are empty samples"}
	}
	first := b.lists[0].lengths.Finish()
	for i := range b.lists {
		l, lengths := &b.lists[i], first
		if i > 0 && l.lengths != nil {
			lengths = dataset.Join(prefix(first, l.since), l.lengths.Finish())
		}
		if l.table.DType == 0 {
			l.table.DType = b.fields[l.field].DType
		}
		layout.Lists = append(layout.Lists, dataset.List{Name: b.fields[l.field].Name, DType: l.table.DType, Lengths: lengths, Problem: l.problem})
		layout.Private = l.table.marshal(layout.Private)
	}
	return layout, nil
}

// prefix returns the index of the first n rows.
func prefix(index *dataset.Index, n int64) *dataset.Index {
	var builder dataset.IndexBuilder
	for row, length := range index.All() {
		if row == n {
			break
		}
		builder.Add(length)
	}
	return builder.Finish()
}
