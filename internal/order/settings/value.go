package settings

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// MaxCount bounds a count, so that the product of two fits an int64.
const MaxCount = math.MaxInt32

// A Value is one setting. Reading it as a type that it cannot be, or when it is
// absent and has no default, fails its [Set] and returns a harmless value.
type Value struct {
	// Name is the one under which it was found.
	Name string

	set     *Set
	raw     any
	rival   string
	present bool
}

func nilIfNone(value any) any {
	if text, ok := value.(string); ok && slices.Contains([]string{"none", "null", ""}, strings.ToLower(strings.TrimSpace(text))) {
		return nil
	}
	return value
}

// Given reports whether the setting has a value.
func (v Value) Given() bool { return v.raw != nil }

// None reports whether the setting is there, as None or null.
func (v Value) None() bool { return v.present && v.raw == nil }

// InUse reports whether the setting has a value other than false, 0 or an empty list.
func (v Value) InUse() bool {
	return !slices.Contains([]string{"", "false", "0", "no", "off"}, strings.ToLower(strings.Join(words(v.raw), "")))
}

// Or gives the setting a default.
func (v Value) Or(fallback any) Value {
	if v.raw == nil {
		v.raw = fallback
	}
	return v
}

// First drops all but the first word, as a launcher's flag is followed by the program's name.
func (v Value) First() Value {
	if list := words(v.raw); len(list) > 1 {
		v.raw = list[0]
	}
	return v
}

// words returns a list's elements as text, and any other value as one word.
func words(raw any) (list []string) {
	switch value := reflect.ValueOf(raw); value.Kind() {
	case reflect.Invalid:
	case reflect.Slice:
		for i := range value.Len() {
			list = append(list, words(value.Index(i).Interface())...)
		}
	case reflect.Float64:
		list = []string{strconv.FormatFloat(value.Float(), 'f', -1, 64)}
	default:
		list = []string{strings.TrimSpace(fmt.Sprint(raw))}
	}
	return list
}

// List returns the setting's words: the elements of a list, or else one.
func (v Value) List() []string {
	list := words(v.raw)
	if len(list) == 0 {
		v.set.Failf("%s is missing, and has no default", v.Name)
	} else if v.rival != "" {
		v.set.Failf("the log gives %s as %.60q and later as %.60q; set the one to replay", v.Name, v.rival, v.raw)
	}
	return list
}

// Text returns the setting's words, joined by spaces.
func (v Value) Text() string { return strings.Join(v.List(), " ") }

// Fields returns the words of a list, or of a string in which spaces or commas part them.
func (v Value) Fields() []Value {
	var fields []Value
	for _, word := range strings.Fields(strings.ReplaceAll(v.Text(), ",", " ")) {
		fields = append(fields, Value{Name: v.Name, set: v.set, raw: word, present: true})
	}
	return fields
}

// Failf fails the set with what the value must be.
func (v Value) Failf(format string, args ...any) {
	v.set.Failf("%s is %.60q, but must be %s", v.Name, v.Text(), fmt.Sprintf(format, args...))
}

// Float returns a finite number that is not negative.
func (v Value) Float() float64 {
	number, err := strconv.ParseFloat(strings.ReplaceAll(v.Text(), "_", ""), 64)
	if err != nil || !(number >= 0 && number <= math.MaxFloat64) {
		v.Failf("a number that is not negative")
		return 1
	}
	return number
}

// Int returns a whole number from lowest to highest. It may be written as 1e6 or 1_000.
func (v Value) Int(lowest, highest int64) int64 {
	text := strings.ReplaceAll(v.Text(), "_", "")
	number, err := strconv.ParseInt(text, 10, 64)
	if float, floatErr := strconv.ParseFloat(text, 64); err != nil && floatErr == nil && float == math.Trunc(float) && math.Abs(float) < 1<<53 {
		number, err = int64(float), nil
	}
	if err != nil || number < lowest || number > highest {
		v.Failf("a whole number from %d to %d", lowest, highest)
		return min(max(1, lowest), highest)
	}
	return number
}

// Count returns a whole number from 1 to [MaxCount].
func (v Value) Count() int64 { return v.Int(1, MaxCount) }

// Bool returns a switch, which is off when absent.
func (v Value) Bool() bool {
	if v.Given() && v.InUse() && !slices.Contains([]string{"true", "1", "yes", "on"}, strings.ToLower(v.Text())) {
		v.Failf("true or false")
	}
	return v.InUse()
}

// Choice returns one of the choices, of which the first is the default. Any other value is refused.
func (v Value) Choice(choices ...string) string {
	choice := strings.ToLower(v.Or(choices[0]).Text())
	if !slices.Contains(choices, choice) {
		v.set.Failf("%s is %.60q, but laltweb can replay only %s", v.Name, v.Text(), strings.Join(choices, " or "))
		return choices[0]
	}
	return choice
}
