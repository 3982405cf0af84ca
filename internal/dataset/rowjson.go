package dataset

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"laltweb/internal/pool"
)

// nearbyRows is the most unwanted rows that are read to join two wanted ones in one run.
const nearbyRows = 32

// OtherColumnsJSON returns the other columns of each sample's row, as a JSON
// object. The samples need not have been read.
func OtherColumnsJSON(ctx context.Context, samples []Sample) ([][]byte, error) {
	order := make([]int, len(samples))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(samples[i].Index, samples[j].Index) })
	rowOf := func(i int) int64 { return samples[i].Shard.Row(samples[i].Local) }

	objects := make([][]byte, len(samples))
	var reads errgroup.Group
	if len(samples) > 0 {
		reads.SetLimit(samples[0].Shard.lookUpsAtOnce())
	}
	for len(order) > 0 {
		shard, n := samples[order[0]].Shard, 1
		for n < len(order) && samples[order[n]].Shard == shard && rowOf(order[n])-rowOf(order[n-1]) <= nearbyRows {
			n++
		}
		wanted := order[:n]
		reads.Go(func() error {
			return shard.eachRow(ctx, Run{rowOf(wanted[0]), rowOf(wanted[n-1]) + 1}, func(row int64, object func() []byte) {
				for ; len(wanted) > 0 && rowOf(wanted[0]) == row; wanted = wanted[1:] {
					objects[wanted[0]] = object()
				}
			})
		})
		order = order[n:]
	}
	return objects, reads.Wait()
}

// eachRow calls visit with each row's number, and a function that encodes the row's other columns.
func (s *Shard) eachRow(ctx context.Context, rows Run, visit func(row int64, object func() []byte)) error {
	row := rows.First
	if table, ok := s.Table.(LineTable); ok {
		err := pool.Recover(func() error {
			return table.Lines(ctx, rows, func(line []byte) error {
				visit(row, func() []byte { return s.otherMembers(line) })
				row++
				return nil
			})
		})
		return cmp.Or(s.Check(), err)
	}
	others := []string{}
	for _, field := range s.AllFields() {
		if !field.Used {
			others = append(others, field.Name)
		}
	}
	return s.Records(ctx, rows, others, func(batch arrow.RecordBatch) error {
		for i := range int(batch.NumRows()) {
			visit(row, func() []byte { return AppendRowJSON(nil, batch, i) })
			row++
		}
		return nil
	})
}

// otherMembers returns a line's object without the used columns, and with those of the shard's folders.
func (s *Shard) otherMembers(line []byte) []byte {
	object := []byte{'{'}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		key, _ := decoder.ReadToken() // A failure repeats in the next call.
		name := key.String()
		var value jsontext.Value
		if value, err = decoder.ReadValue(); err != nil {
			break
		}
		if i := indexOfField(s.Fields, name); i < 0 || !s.Fields[i].Used {
			object = append(appendKey(object, name), bytes.ToValidUTF8(value, []byte("\uFFFD"))...)
		}
	}
	for _, p := range s.Partitions {
		if indexOfField(s.Fields, p.Name) < 0 {
			object = appendString(appendKey(object, p.Name), p.Value)
		}
	}
	return append(object, '}')
}
