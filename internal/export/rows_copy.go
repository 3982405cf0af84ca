package export

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/dataset"
)

// The largest gap between two wanted rows that one read passes over, in tokens and in whole rows.
const (
	nearbyTokens = 32 << 10
	nearbyBytes  = 512 << 10
)

// rows returns the stored row of each of the piece's samples.
func (p *piece) rows() []int64 {
	rows := make([]int64, len(p.indices))
	for i, index := range p.indices {
		rows[i] = p.shard.Row(index - p.base)
	}
	return rows
}

// firstRun returns the run of rows that has the first of some, and all that follow close behind.
func firstRun(shard *dataset.Shard, rows []int64) dataset.Run {
	run, rowBytes := dataset.Run{First: rows[0], End: rows[0] + 1}, shard.RowBytes()
	for _, row := range rows[1:] {
		if row > run.End {
			from, _ := shard.Index.Span(run.End)
			if to, _ := shard.Index.Span(row); to-from+row-run.End > nearbyTokens || (row-run.End)*rowBytes > nearbyBytes {
				break
			}
		}
		run.End = row + 1
	}
	return run
}

// A columnSlices value has, for each column, the slices that are to be joined.
type columnSlices [][]arrow.Array

func (g columnSlices) add(columns []arrow.Array, from, to int) {
	for i, column := range columns {
		g[i] = append(g[i], array.NewSlice(column, int64(from), int64(to)))
	}
}

// join copies even a single slice. The larger array behind it can then be freed, and no
// byte of a row that was left out reaches the output as a buffer's padding.
func (g columnSlices) join() (columns []arrow.Array, err error) {
	columns = make([]arrow.Array, len(g))
	for i := 0; i < len(g) && err == nil; i++ {
		if columns[i], err = array.Concatenate(g[i], memory.DefaultAllocator); err == nil && hasViews(columns[i].Data()) {
			columns[i] = array.MakeFromData(compactViews(columns[i].Data()))
		}
	}
	return columns, err
}

// readRows returns the named columns of some rows, which are in order and may repeat.
func readRows(ctx context.Context, shard *dataset.Shard, rows []int64, names []string) ([]arrow.Array, error) {
	all := make(columnSlices, len(names))
	for len(rows) > 0 && len(names) > 0 {
		run := firstRun(shard, rows)
		first := run.First
		err := shard.Records(ctx, run, names, func(batch arrow.RecordBatch) error {
			wanted, kept := make(columnSlices, len(names)), int64(0)
			for end := first + batch.NumRows(); len(rows) > 0 && rows[0] < end; {
				n := 1
				for n < len(rows) && rows[n] == rows[0]+int64(n) && rows[n] < end {
					n++
				}
				wanted.add(batch.Columns(), int(rows[0]-first), int(rows[0]-first)+n)
				rows, kept = rows[n:], kept+int64(n)
			}
			first += batch.NumRows()
			if kept > 0 && maxOverread*kept < batch.NumRows() {
				columns, err := wanted.join()
				if err == nil {
					all.add(columns, 0, int(kept))
				}
				return err
			}
			for i := range all {
				all[i] = append(all[i], wanted[i]...)
			}
			return nil
		})
		if err != nil {
			return nil, err
		} else if first != run.End {
			return nil, errMissingRows(shard, first)
		}
	}
	return all.join()
}

// storedColumns returns the copied columns of a piece's samples, in the shard's own types. One that it lacks is nil.
func (s *outputShard) storedColumns(ctx context.Context, p *piece) ([]arrow.Array, error) {
	var names []string
	for _, field := range p.shard.AllFields() {
		if indexOfField(s.rows.copied, field.Name) >= 0 {
			names = append(names, field.Name)
		}
	}
	stored, err := readRows(ctx, p.shard, p.rows(), names)
	columns := make([]arrow.Array, len(s.rows.copied))
	for i := 0; i < len(names) && err == nil; i++ {
		column := stored[i]
		if element, ok := listElement(column.DataType()); ok && s.rows.perToken[shardColumn{p.shard, names[i]}] {
			column, err = cutLists(p, column.(array.ListLike), element)
		}
		columns[indexOfField(s.rows.copied, names[i])] = column
	}
	return columns, err
}

// copyColumns is storedColumns in the output's types.
func (s *outputShard) copyColumns(ctx context.Context, p *piece) ([]arrow.Array, error) {
	columns, err := s.storedColumns(ctx, p)
	for i := 0; i < len(columns) && err == nil; i++ {
		if columns[i] == nil {
			columns[i] = array.NewNull(len(p.indices))
		}
		columns[i], err = convert(columns[i], s.rows.copied[i].Type)
	}
	return columns, err
}

func errMissingRows(shard *dataset.Shard, row int64) error {
	return fmt.Errorf("%s: its other columns end at row %d, before its ids do", shard.Path, row)
}
