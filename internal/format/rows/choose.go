package rows

import (
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
)

// The roles of a [dataset.List]. The ids come first, and a role of "" has no effect on the samples.
const (
	roleIDs       = "ids"
	rolePrompt    = "prompt" // goes in front of the ids, untrained
	roleLabels    = "labels"
	roleMask      = "mask"
	roleAttention = "attention"
	roleLengths   = "lengths"   // of a packed row's examples
	roleStarts    = "starts"    // of a packed row's examples
	rolePositions = "positions" // start again at each example
	rolePartner   = "partner"   // belongs to the other side of a pair
)

// A choice is the lists to index.
type choice struct {
	fields []dataset.Field
	// lists have only their names and roles.
	lists []dataset.List
	// notes say which columns were passed over.
	notes []string
	// maskLost is set if labels or a mask were among them.
	maskLost bool
}

// Sides implements [format.TableReader].
func (r Reader) Sides(column string) ([]dataset.Side, error) {
	fields, err := r.Table.Fields()
	if err != nil {
		return nil, err
	}
	c := choice{fields: fields}
	if c.holdsPairs(column) {
		return []dataset.Side{dataset.Chosen, dataset.Rejected}, nil
	}
	_, _, err = c.findIDs(column, "")
	return []dataset.Side{""}, err
}

// choose picks among a table's columns. Its errors name the flag that settles them.
func choose(fields []dataset.Field, reading format.Reading) (*choice, error) {
	c := &choice{fields: fields}
	if err := c.addSample(reading); err != nil || reading.Side == "" {
		return c, err
	}
	// Indexing the other side's lists too stops both sides at the same damaged row.
	partner := &choice{fields: fields}
	reading.Side = reading.Side.Other()
	err := partner.addSample(reading)
	for _, list := range partner.lists {
		c.add(list.Name, rolePartner)
	}
	return c, err
}

func (c *choice) addSample(reading format.Reading) error {
	ids, prompt, err := c.findIDs(reading.Column, reading.Side)
	if err != nil {
		return err
	}
	c.add(ids, roleIDs)
	if prompt != "" {
		c.add(prompt, rolePrompt)
		if reading.MaskColumn != "" {
			return fmt.Errorf("--mask-column does not apply here: the mask is that %q is not trained and %q is", prompt, ids)
		}
		return nil
	}
	if err := c.addMasks(ids, reading.MaskColumn); err != nil {
		return err
	}
	c.addIfSuited(companionOf(ids, attentionName), roleAttention)
	for _, boundary := range boundaryNames {
		c.addIfSuited(companionOf(ids, boundary.name), boundary.role)
	}
	return nil
}

// findIDs returns the column of the ids, and any that holds their prompt.
func (c *choice) findIDs(column string, side dataset.Side) (ids, prompt string, err error) {
	var answers []string
	switch {
	case side != "":
		answers = namesOf(side)
	case column != "" && column != inputIDs:
		return column, "", c.checkIDs(column)
	case c.has(inputIDs):
		return inputIDs, "", c.checkIDs(inputIDs)
	case c.holdsPairs(column):
		return "", "", fmt.Errorf("it holds preference pairs, unlike the dataset's first shard; %s", c.advice())
	case c.firstOf(promptNames) != "" && c.firstOf(completionNames) != "":
		answers = completionNames
	case c.firstOf(idNames) != "": // This comes last, because a JSONL export of pairs has one side as tokens too.
		return c.firstOf(idNames), "", nil
	default:
		return "", "", c.checkIDs(inputIDs)
	}
	// An answer that has labels of its own already starts with its prompt.
	for _, name := range answers {
		if labels := companionOf(name, labelsName); labels != labelsName && c.suits(name, roleIDs) && c.suits(labels, roleLabels) {
			return name, "", nil
		}
	}
	if ids = c.firstOf(answers); ids == "" {
		return "", "", c.checkIDs(answers[0])
	}
	return ids, c.firstOf(promptNames), nil
}

func (c *choice) holdsPairs(column string) bool {
	return (column == "" || column == inputIDs) && !c.has(inputIDs) &&
		c.firstOf(namesOf(dataset.Chosen)) != "" && c.firstOf(namesOf(dataset.Rejected)) != ""
}

// addMasks takes the user's mask, else the labels, else all the masks that there are.
func (c *choice) addMasks(ids, userMask string) error {
	if userMask != "" {
		name, role := companionOf(ids, userMask), roleMask
		if !c.has(name) {
			name = userMask
		}
		if holdsLabels(name) {
			role = roleLabels
		}
		if name == ids || !c.suits(name, role) {
			return fmt.Errorf("--mask-column needs a column with a number for each id, but %s; %s", c.describe(name), c.listOfLists())
		}
		c.add(name, role)
		return nil
	}
	if c.addIfSuited(companionOf(ids, labelsName), roleLabels) {
		return nil
	}
	for _, name := range maskNames {
		c.addIfSuited(companionOf(ids, name), roleMask)
	}
	return nil
}

// addIfSuited takes a column if the table has it and it suits the role.
func (c *choice) addIfSuited(name, role string) bool {
	field, ok := c.field(name)
	switch {
	case !ok || name == c.lists[0].Name:
	case c.suits(name, role):
		c.add(name, role)
		return true
	default:
		c.notes = append(c.notes, leftOut(name, "it holds "+contents(field)))
		c.maskLost = c.maskLost || field.Depth > 0 && (role == roleLabels || role == roleMask)
	}
	return false
}

// add takes a column, unless it is taken already.
func (c *choice) add(name, role string) {
	if !slices.Contains(c.names(), name) {
		c.lists = append(c.lists, dataset.List{Name: name, Role: role})
	}
}

func (c *choice) names() (names []string) {
	for _, list := range c.lists {
		names = append(names, list.Name)
	}
	return names
}

func (c *choice) field(name string) (dataset.Field, bool) {
	i := slices.IndexFunc(c.fields, func(f dataset.Field) bool { return f.Name == name })
	if i < 0 {
		return dataset.Field{}, false
	}
	return c.fields[i], true
}

func (c *choice) has(name string) bool {
	_, ok := c.field(name)
	return ok
}

// suits reports whether a column holds lists of integers. A mask's may be of any numbers or booleans.
func (c *choice) suits(name, role string) bool {
	f, _ := c.field(name)
	return (f.Depth == 1 || f.Wrapped) && (f.DType.IsInteger() || f.DType != 0 && (role == roleMask || role == roleAttention))
}

// firstOf returns the first of the names whose column could hold ids, or "".
func (c *choice) firstOf(names []string) string {
	for _, name := range names {
		if c.suits(name, roleIDs) {
			return name
		}
	}
	return ""
}
