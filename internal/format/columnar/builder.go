package columnar

import (
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// ErrNullValue ends a [Chunk] at a row that has a null inside its list.
var ErrNullValue = errors.New("a list holds a null")

// A Chunk is what indexing found of one column in one record batch or row group.
type Chunk struct {
	// Lengths are those of the intact rows.
	Lengths  []int64
	NullRows bool
	// Table locates the values of those rows, and perhaps some that follow.
	Table
	// Err says why the next row cannot be read, if there is one.
	Err error
}

// Reset empties the chunk and keeps its memory.
func (c *Chunk) Reset() {
	*c = Chunk{Lengths: c.Lengths[:0], Table: Table{extents: c.extents[:0], pages: c.pages[:0]}}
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
	fields   []Field
	chosen   [Roles]int
	tables   [Roles]Table
	index    dataset.IndexBuilder
	nullRows bool
	layout   dataset.Layout
}

// NewBuilder chooses among a file's columns. Its error names --column.
func NewBuilder(fields []Field, column string) (*Builder, error) {
	chosen, notes, err := choose(fields, column)
	if err != nil {
		return nil, err
	}
	layout := dataset.Layout{DType: fields[chosen[IDs]].DType, Unit: dataset.Document, Assumed: notes}
	return &Builder{fields: fields, chosen: chosen, layout: layout}, nil
}

// Field returns the number of the field that has a role, if one still has it.
func (b *Builder) Field(role Role) (number int, ok bool) { return b.chosen[role], b.chosen[role] >= 0 }

// InFileOrder returns the roles in the order of their fields, in which a [Cursor] never goes back.
func (b *Builder) InFileOrder() [Roles]Role {
	roles := [Roles]Role{IDs, Labels, Attention}
	slices.SortFunc(roles[:], func(x, y Role) int { return b.chosen[x] - b.chosen[y] })
	return roles
}

// Len returns the number of samples so far.
func (b *Builder) Len() int64 { return b.index.Len() }

// Add appends the rows that are intact in every column. If some are not, it
// returns the cause, and only [Builder.Finish] may follow.
func (b *Builder) Add(chunks *[Roles]Chunk) (damage error) {
	rows := chunks[IDs].Lengths
	for role := range Roles {
		field, ok := b.Field(role)
		if !ok {
			continue
		}
		chunk, name := &chunks[role], b.fields[field].Name
		shared := min(len(rows), len(chunk.Lengths))
		endsFirst := chunk.Err != nil && (len(chunk.Lengths) < len(rows) || role == IDs)
		switch {
		case role != IDs && !slices.Equal(rows[:shared], chunk.Lengths[:shared]):
			b.leaveOut(role, "its lists are not as long as the ids'")
			continue
		case role != IDs && endsFirst && errors.Is(chunk.Err, ErrNullValue):
			b.leaveOut(role, ErrNullValue.Error())
			continue
		case endsFirst:
			rows, damage = rows[:shared], fmt.Errorf("column %q: %w", name, chunk.Err)
		}
		b.tables[role].append(&chunk.Table)
	}
	for _, length := range rows {
		b.index.Add(length)
	}
	b.nullRows = b.nullRows || chunks[IDs].NullRows
	return damage
}

func (b *Builder) leaveOut(role Role, reason string) {
	b.layout.Assumed = append(b.layout.Assumed, leftOut(b.fields[b.chosen[role]].Name, reason))
	b.chosen[role], b.tables[role] = -1, Table{}
}

// Finish returns the layout of the rows so far. Damage is what stopped the
// walk, if anything did. A failure to read is not damage, and is returned.
func (b *Builder) Finish(damage error) (*dataset.Layout, error) {
	if storage.IsReadError(damage) {
		return nil, damage
	}
	if damage != nil {
		b.layout.Problem = fmt.Sprintf("nothing can be read from sample %d on: %v", b.Len(), damage)
	}
	if b.nullRows {
		b.layout.Assumed = append(b.layout.Assumed, "null rows are empty samples")
	}
	layout := b.layout
	layout.Index = b.index.Finish()
	for role := range Roles {
		if field, ok := b.Field(role); ok && b.tables[role].DType == 0 {
			b.tables[role].DType = b.fields[field].DType
		}
		layout.Private = b.tables[role].marshal(layout.Private)
	}
	return &layout, nil
}
