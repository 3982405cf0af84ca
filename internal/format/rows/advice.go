package rows

import (
	"fmt"
	"strconv"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/tensor"
)

// maxListed bounds the columns that a message names.
const maxListed = 20

// checkIDs says why a column cannot be the ids, if it cannot. The error is a
// [format.NoIDs] only if the column is absent: one that is there was meant as ids.
func (c *choice) checkIDs(name string) error {
	field, ok := c.field(name)
	switch {
	case c.suits(name, roleIDs):
		return nil
	case !ok:
		return format.NoIDs(c.describe(name) + "; " + c.advice())
	case name == inputIDs && field.Depth > 1 && field.DType.IsInteger():
		return fmt.Errorf("%s, as a tokenizer returns for a batch; flatten it so that each row is one list of ids", c.describe(name))
	case name == inputIDs && field.Depth == 1 && (field.DType == tensor.Float32 || field.DType == tensor.Float64):
		return fmt.Errorf("%s, not lists of token ids; if they are ids that were padded with NaN or saved as floats, convert them to integers", c.describe(name))
	case field.Type == "json":
		return fmt.Errorf("%s, not lists of token ids; fastparquet stores lists so, and pyarrow does not (in pandas, engine=\"pyarrow\")", c.describe(name))
	case name == inputIDs && c.listOfLists() == noLists:
		return fmt.Errorf("%s, not lists of token ids; store each row's ids as one list of integers", c.describe(name))
	}
	return fmt.Errorf("%s, not lists of token ids; %s", c.describe(name), c.advice())
}

func (c *choice) describe(name string) string {
	if field, ok := c.field(name); ok {
		return fmt.Sprintf("column %q holds %s", name, contents(field))
	}
	return fmt.Sprintf("there is no column %q", name)
}

// advice tells a user who needs --column what there is.
func (c *choice) advice() string {
	var usable, others []string
	for _, f := range c.fields {
		if c.suits(f.Name, roleIDs) && f.Depth == 1 {
			usable = append(usable, strconv.Quote(f.Name))
		} else {
			others = append(others, fmt.Sprintf("%q holds %s", f.Name, contents(f)))
		}
	}
	if len(usable) > 0 {
		return "set --column to one that holds lists of integers: " + join(usable)
	}
	return fmt.Sprintf("--column needs one that holds lists of integers, and there is none (%s), so the data is probably not tokenized", join(others))
}

const noLists = "no column holds lists of numbers"

// listOfLists names the columns that hold lists of numbers.
func (c *choice) listOfLists() string {
	var names []string
	for _, f := range c.fields {
		if c.suits(f.Name, roleMask) {
			names = append(names, strconv.Quote(f.Name))
		}
	}
	if names == nil {
		return noLists
	}
	return "the lists of numbers are " + join(names)
}

func contents(f dataset.Field) string {
	values := "values that are not plain numbers"
	switch {
	case f.Type == "json":
		return "JSON text"
	case f.Text:
		values = "text"
	case f.DType != 0:
		values = f.DType.String()
	case f.Type != "" && f.Depth == 0:
		return fmt.Sprintf("%s (%.100s)", values, f.Type)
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

func leftOut(name, reason string) string {
	return fmt.Sprintf("column %q is left out: %s", name, reason)
}

func join(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", join(items[:maxListed]), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}
