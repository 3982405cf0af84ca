// Package columnar holds what the Arrow and Parquet readers share. Both read a
// table in which each row is a sample:
//
//   - The ids are the column that --column names, a list of integers.
//   - "labels" and "attention_mask" go with them if they have one value for
//     each id. For a column such as "chosen_input_ids" they are "chosen_labels"
//     and "chosen_attention_mask". Otherwise they are left out, and
//     [dataset.Layout.Assumed] says why.
//   - A null row is an empty sample. A null among a row's ids is damage.
//
// Indexing notes where each column's values lie, in a [Table]. Values that are
// stored as they are come straight from the file. The rest are decoded a
// [Page] at a time, through one bounded cache.
package columnar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/tensor"
)

// A Role is what a column is to a sample.
type Role int

// The roles. Roles is their number.
const (
	IDs Role = iota
	Labels
	Attention
	Roles
)

// maxListed bounds the columns that a message names.
const maxListed = 20

// A Field describes a top-level column.
type Field struct {
	Name string
	// Depth is 0 for one value a row, 1 for a list, and more for nested lists.
	Depth int
	// DType is 0 unless the values are numbers or booleans.
	DType tensor.DType
	Text  bool
}

func (f Field) suits(role Role) bool {
	return f.Depth == 1 && (f.DType.IsInteger() || role == Attention && f.DType != 0)
}

func (f Field) contents() string {
	values := "values that are not plain numbers"
	if f.Text {
		values = "text"
	} else if f.DType != 0 {
		values = f.DType.String()
	}
	switch {
	case f.Depth > 1:
		return "nested lists of " + values
	case f.Depth == 1:
		return "lists of " + values
	case f.DType != 0:
		return "one " + values + " a row"
	}
	return values
}

// choose returns the number of each role's field, or -1, and a note on each column that it passes over.
func choose(fields []Field, column string) (chosen [Roles]int, notes []string, err error) {
	names := [Roles]string{column, "labels", "attention_mask"}
	if prefix, ok := strings.CutSuffix(column, "input_ids"); ok {
		names[Labels], names[Attention] = prefix+names[Labels], prefix+names[Attention]
	}
	for role := range Roles {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == names[role] })
		chosen[role] = -1
		switch {
		case role == IDs && i < 0:
			return chosen, nil, fmt.Errorf("there is no column %q; %s", column, advise(fields))
		case role == IDs && !fields[i].suits(role):
			return chosen, nil, fmt.Errorf("column %q holds %s, not lists of token ids; %s", column, fields[i].contents(), advise(fields))
		case i < 0 || i == chosen[IDs]:
		case fields[i].suits(role):
			chosen[role] = i
		default:
			notes = append(notes, leftOut(names[role], "it holds "+fields[i].contents()))
		}
	}
	return chosen, notes, nil
}

func leftOut(name, reason string) string {
	return fmt.Sprintf("column %q is left out: %s", name, reason)
}

// advise tells a user who named the wrong column what there is.
func advise(fields []Field) string {
	var usable, others []string
	for _, f := range fields {
		if f.suits(IDs) {
			usable = append(usable, strconv.Quote(f.Name))
		} else {
			others = append(others, fmt.Sprintf("%q holds %s", f.Name, f.contents()))
		}
	}
	if len(usable) > 0 {
		return "set --column to one that holds lists of integers: " + list(usable)
	}
	return fmt.Sprintf("--column needs one that holds lists of integers, and there is none (%s), so the data is probably not tokenized", list(others))
}

func list(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", list(items[:maxListed]), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}
