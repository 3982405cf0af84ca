package benchmark

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"laltweb/internal/format/jsonvalue"
)

// A value is a JSON value. Unlike a map, it keeps an object's members in order.
type value struct {
	// name is the value's key in its object.
	name     string
	kind     jsontext.Kind
	text     string
	children []value
}

// eachValue calls visit with each of the JSON values that follow one another in text.
func eachValue(text []byte, visit func(value)) error {
	text = jsonvalue.ReplaceNonFinite(text, func(string) string { return "null" })
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		v, err := readValue(decoder)
		if errors.Is(err, io.EOF) {
			return nil
		} else if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			before := text[:min(int(fault.ByteOffset), len(text))]
			return fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(before, []byte("\n")), fault.Err)
		} else if err != nil {
			return err
		}
		visit(v)
	}
}

func readValue(decoder *jsontext.Decoder) (value, error) {
	token, err := decoder.ReadToken()
	v := value{kind: token.Kind()}
	if v.kind == '"' {
		v.text = token.String()
	}
	if err != nil || v.kind != '{' && v.kind != '[' {
		return v, err
	}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var key value
		if v.kind == '{' {
			if key, err = readValue(decoder); err != nil {
				return v, err
			}
		}
		child, err := readValue(decoder)
		if err != nil {
			return v, err
		}
		child.name = key.text
		v.children = append(v.children, child)
	}
	_, err = decoder.ReadToken()
	return v, err
}

// appendFields appends every string in the value, however deep, but for those of a system turn.
func (v value) appendFields(fields []field, path string) []field {
	if isProse(v.name) { // As in {question: answer}.
		fields = append(fields, field{path, v.name})
	}
	if v.isListOfWords() {
		return append(fields, field{path, strings.Join(v.texts(), " ")})
	} else if v.kind == '"' && strings.TrimSpace(v.text) != "" {
		return append(fields, field{path, v.text})
	}
	if slices.ContainsFunc(v.children, func(c value) bool { return (c.name == "role" || c.name == "from") && c.text == "system" }) {
		return fields
	}
	for _, child := range v.children {
		fields = child.appendFields(fields, child.pathBelow(path))
	}
	return fields
}

// pathBelow returns the value's path, given its parent's.
func (v value) pathBelow(parent string) string {
	if v.name == "" {
		return parent
	}
	return strings.TrimPrefix(parent+"."+v.name, ".")
}

// isListOfWords reports whether the value is one text that has been split, as tagging tasks store it.
func (v value) isListOfWords() bool {
	return (v.name == "tokens" || v.name == "words") && v.kind == '[' && len(v.children) > 0 && v.children[0].kind == '"'
}

func (v value) texts() (texts []string) {
	for _, child := range v.children {
		texts = append(texts, child.text)
	}
	return texts
}

// readJSONL also takes one list of items, saved under the wrong extension.
func readJSONL(text []byte) ([][]field, error) { return readValues(text, isListOfObjects) }

// readJSON also takes JSONL, saved under the wrong extension.
func readJSON(text []byte) ([][]field, error) {
	return readValues(text, func(v value) bool { return v.children != nil })
}

// readValues takes each value for an item, unless there is only one and it holds the items.
func readValues(text []byte, holdsItems func(value) bool) (items [][]field, err error) {
	var last value
	err = eachValue(text, func(v value) { items, last = append(items, v.appendFields(nil, "")), v })
	if len(items) == 1 && holdsItems(last) {
		items = nil
		for _, v := range itemsOf(last) {
			items = append(items, v.appendFields(nil, ""))
		}
	}
	return items, err
}

// itemsOf finds the items in a whole file's value.
func itemsOf(file value) (items []value) {
	if file.kind != '{' {
		return file.children
	}
	if isTable(file) {
		items = make([]value, len(file.children[0].children))
		for _, column := range file.children {
			for row, cell := range column.children {
				cell.name = column.name
				items[row].children = append(items[row].children, cell)
			}
		}
		return items
	}
	// Beside lists, as in {"version": "1.1", "data": [...]}, the other members describe the file.
	if slices.ContainsFunc(file.children, isListOfObjects) {
		return listedItems(file)
	}
	for _, member := range file.children {
		if member.kind == '[' && !isProse(member.name) {
			items = append(items, member.children...)
		} else {
			items = append(items, member)
		}
	}
	return items
}

// listedItems returns the elements of each list of objects or of prose in an object, however deep.
func listedItems(object value) (items []value) {
	for _, member := range object.children {
		if member.kind == '{' {
			items = append(items, listedItems(member)...)
		} else if isListOfObjects(member) || slices.ContainsFunc(member.texts(), isProse) {
			items = append(items, member.children...)
		}
	}
	return items
}

func isListOfObjects(v value) bool {
	return v.kind == '[' && len(v.children) > 0 && v.children[0].kind == '{'
}

// isTable reports whether an object's members are columns of one length: lists, or as pandas writes them, objects keyed by row.
func isTable(file value) bool {
	for _, column := range file.children {
		byRow := column.kind == '{' && len(column.children) > 0 && column.children[0].name == "0"
		if column.kind != '[' && !byRow || len(column.children) != len(file.children[0].children) {
			return false
		}
	}
	return slices.ContainsFunc(file.children, func(column value) bool { return !isListOfObjects(column) })
}
