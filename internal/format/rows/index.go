package rows

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/tensor"
)

// An indexer makes a table's lists into samples, and notes what is wrong with them.
type indexer struct {
	*dataset.Layout
	// values has a column for each of the layout's lists.
	values []dataset.Column
}

// Index implements [format.Reader].
func (r Reader) Index(ctx context.Context, task *format.Task) (*dataset.Layout, error) {
	fields, err := r.Table.Fields()
	if err != nil {
		return nil, err
	}
	c, layout, err := r.indexChosen(ctx, task, fields)
	if err != nil {
		return nil, err
	}
	opened, err := r.Table.OpenLists(layout)
	if err != nil {
		return nil, err
	}
	x := indexer{layout, opened.Lists}
	x.takeChoice(c)
	if err := x.fitLists(); err != nil {
		return nil, err
	}
	if err := x.findExamples(ctx); err != nil {
		return nil, err
	}
	x.describeMask()
	x.markUsedFields()
	return layout, nil
}

// indexChosen chooses lists and indexes them. It does so again if indexing
// finds columns that change the choice, such as labels that only later rows have.
func (r Reader) indexChosen(ctx context.Context, task *format.Task, fields []dataset.Field) (*choice, *dataset.Layout, error) {
	first, err := choose(fields, task.Reading)
	if err != nil {
		return nil, nil, err
	}
	layout, err := r.Table.IndexLists(ctx, task, first.names())
	if err != nil || layout.Fields == nil {
		return first, layout, err
	}
	second, err := choose(layout.Fields, task.Reading)
	if err != nil || second.lists[0] != first.lists[0] {
		return first, layout, nil // A few odd rows must not change what the samples are.
	}
	if !slices.Equal(first.names(), second.names()) {
		layout, err = r.Table.IndexLists(ctx, task, second.names())
	}
	return second, layout, err
}

// takeChoice gives the lists their roles, and the layout its samples.
func (x *indexer) takeChoice(c *choice) {
	if x.Fields == nil {
		x.Fields = c.fields
	}
	if x.Unit == "" {
		x.Unit = dataset.Document
	}
	if x.DType == 0 {
		x.DType = x.Lists[0].DType
	}
	x.Assumed, x.Mask.Lost = append(c.notes, x.Assumed...), c.maskLost
	for i := range x.Lists {
		list := &x.Lists[i]
		if list.Role = c.lists[i].Role; list.Problem != "" && list.Role != rolePartner {
			x.leaveOut(list, list.Problem)
		}
	}
	x.Index = x.Lists[0].Lengths
	if prompt := listWithRole(x.Layout, rolePrompt); prompt >= 0 {
		var joined dataset.IndexBuilder
		for _, lengths := range x.Index.Zip(x.Lists[prompt].Lengths) {
			joined.Add(lengths[0] + lengths[1])
		}
		if x.Index = joined.Finish(); x.Lists[prompt].DType != x.Lists[0].DType {
			x.DType = tensor.Int64
		}
	}
}

func (x *indexer) leaveOut(list *dataset.List, reason string) {
	x.Assumed = append(x.Assumed, leftOut(list.Name, reason))
	x.Mask.Lost = x.Mask.Lost || list.Role == roleLabels || list.Role == roleMask || list.Role == rolePrompt
	list.Role, list.Problem = "", reason
}

// listWithRole returns the number of the first list that has a role, or -1.
func listWithRole(layout *dataset.Layout, role string) int {
	return slices.IndexFunc(layout.Lists, func(list dataset.List) bool { return list.Role == role })
}

// describeMask says where the labels come from, to the checks and to the user.
func (x *indexer) describeMask() {
	var quoted []string
	for _, list := range x.Lists {
		switch list.Role {
		case rolePrompt:
			x.Mask.Columns, x.Mask.HidesPrompts = []string{list.Name}, true
			x.Assumed = append(x.Assumed, fmt.Sprintf("a sample is column %q, masked, and then %q, trained", list.Name, x.Lists[0].Name))
		case roleLabels, roleMask:
			x.Mask.Columns, quoted = append(x.Mask.Columns, list.Name), append(quoted, strconv.Quote(list.Name))
			x.Mask.HidesPrompts = x.Mask.HidesPrompts || list.Role == roleMask && hidesPrompts(list.Name)
		}
	}
	switch {
	case len(quoted) > 1:
		x.Assumed = append(x.Assumed, "the mask is columns "+strings.Join(quoted, " and ")+": a token is trained where all are 1")
	case len(quoted) == 1:
		x.Assumed = append(x.Assumed, "the mask is column "+quoted[0])
	}
}

// markUsedFields tells the lists in use from a row's other columns, and points out masks among those.
func (x *indexer) markUsedFields() {
	x.Fields = slices.Clone(x.Fields)
	for i := range x.Fields {
		field := &x.Fields[i]
		k := slices.IndexFunc(x.Lists, func(list dataset.List) bool { return list.Name == field.Name })
		field.Used = field.Used || k >= 0 && x.Lists[k].Role != ""
		noted := slices.ContainsFunc(x.Assumed, func(note string) bool { return strings.HasPrefix(note, leftOut(field.Name, "")) })
		if !field.Used && !noted && looksLikeMask(*field) {
			x.Assumed = append(x.Assumed, fmt.Sprintf("column %q looks like a mask, but is not used; --mask-column selects it", field.Name))
		}
	}
}

// A badRows collects the rows that one column cannot describe.
type badRows struct {
	runs  []dataset.Run
	count int64
	// first says what is wrong with the first of them.
	first string
}

func (b *badRows) add(row int64, describe func() string) {
	if b.count++; b.count == 1 {
		b.first = describe()
	}
	b.runs = dataset.AppendSample(b.runs, row)
}

// report makes the rows a fault of the layout, if there are any.
func (x *indexer) report(bad badRows, code, column string) {
	if bad.count == 0 {
		return
	}
	message := fmt.Sprintf("in row %d, column %q %s", bad.runs[0].First, column, bad.first)
	if bad.count > 1 {
		message += fmt.Sprintf(", the first of %d rows that it does not fit", bad.count)
	}
	x.Faults = append(x.Faults, dataset.Fault{Code: code, Message: message, Samples: bad.runs})
}
