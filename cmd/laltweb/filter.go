package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"laltweb/internal/query"
	"laltweb/internal/storage"
)

// filterFlags are the flags that choose samples: one for each of [query.FilterParameters].
type filterFlags struct{ kong.Plugins }

// newFilterFlags makes a struct for kong to fill in, with a field for each parameter.
func newFilterFlags() filterFlags {
	var fields []reflect.StructField
	for i, p := range query.FilterParameters() {
		tag := fmt.Sprintf(`group:"Filters" name:%q placeholder:%q help:%q`, flagName(p), p.Placeholder, p.Help)
		// A flag that takes one value gathers them all too, as kong would keep only the last.
		fieldType := reflect.TypeFor[[]string]()
		if p.Form == query.Switch {
			fieldType = reflect.TypeFor[bool]()
		} else if p.Form != query.List {
			tag += ` sep:"none"`
		}
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Flag", i), Type: fieldType, Tag: reflect.StructTag(tag)})
	}
	return filterFlags{kong.Plugins{reflect.New(reflect.StructOf(fields)).Interface()}}
}

func flagName(p query.Parameter) string { return strings.ReplaceAll(p.Name, "_", "-") }

// given returns the values of the flags that are set, as typed.
func (f filterFlags) given() query.Values {
	values, flags := query.Values{}, reflect.ValueOf(f.Plugins[0]).Elem()
	for i, p := range query.FilterParameters() {
		if flags.Field(i).IsZero() {
			continue
		}
		switch value := flags.Field(i).Interface().(type) {
		case bool:
			values[p.Name] = nil
		case []string:
			if p.Form == query.List {
				value = trimmed(value)
			}
			if p.Form == query.Single && slices.Equal(value, []string{""}) {
				continue
			}
			values[p.Name] = slices.Clone(value)
		}
	}
	return values
}

// values returns the flags' values as HTTP would give them: a file of sample numbers is read.
func (f filterFlags) values() (query.Values, error) {
	values := f.given()
	for _, p := range query.FilterParameters() {
		given, namesFile := values[p.Name], p.Form == query.SampleNumbers || p.Form == query.OtherDataset
		switch {
		case given == nil || p.Form == query.List || p.Form == query.Repeated:
		case len(given) > 1:
			return nil, fmt.Errorf("--%s is given %d times; give it once", flagName(p), len(given))
		case namesFile && given[0] == "": // As from a shell's variable that is not set.
			return nil, fmt.Errorf("--%s is empty; give it a %s, or leave it out", flagName(p), p.Placeholder)
		case p.Form == query.SampleNumbers:
			var err error
			if values[p.Name], err = readSampleNumbers(storage.ExpandHome(given[0])); err != nil {
				return nil, fmt.Errorf("--%s: %w", flagName(p), err)
			}
		}
	}
	return values, nil
}

// trimmed drops the spaces of a list such as "text, labels".
func trimmed(list []string) []string { return strings.Fields(strings.Join(list, " ")) }
