package api

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"laltweb/internal/query"
)

const unlimited = math.MaxInt64

// params reads a request's parameters as people and their libraries spell
// them. It remembers the first fault, so a handler reads straight down and
// checks once, at done. A parameter with an empty value is one not given.
type params struct {
	values url.Values
	// known are the names asked for. Any other is a fault.
	known []string
	err   error
}

func (p *params) parse(rawQuery string) {
	if rawQuery == "" {
		return
	}
	values, err := parseQuery(rawQuery)
	if p.values = values; err != nil {
		p.reject("the query cannot be read (%v); percent-encode the values, and POST a long list of indices", err)
	}
}

// emptied returns no parameters, in the same memory.
func (p *params) emptied() params { return params{known: p.known[:0]} }

// parseQuery takes a semicolon for plain text, as in a search for code.
func parseQuery(rawQuery string) (url.Values, error) {
	return url.ParseQuery(strings.ReplaceAll(rawQuery, ";", "%3B"))
}

func (p *params) reject(detail string, args ...any) {
	if p.err == nil {
		p.err = badValue(detail, args...)
	}
}

// done returns the first fault, an unknown parameter before any other.
func (p *params) done() error {
	for name := range p.values {
		if !strings.HasPrefix(name, "_") && name != keyParameter && !slices.Contains(p.known, strings.TrimSuffix(name, "[]")) {
			known := slices.Compact(slices.Sorted(slices.Values(p.known)))
			return newProblem(http.StatusBadRequest, "unknown_parameter", "there is no parameter %.60q here; this route takes: %s",
				name, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return p.err
}

// raw returns a value exactly as it was sent.
func (p *params) raw(name string) string {
	p.known = append(p.known, name)
	values := p.values[name]
	if len(values) == 0 {
		return ""
	}
	if slices.ContainsFunc(values[1:], func(other string) bool { return other != values[0] }) {
		p.reject("%s has %d values; give it one", name, len(values))
	}
	return values[0]
}

// text returns a value without the space around it.
func (p *params) text(name string) string { return strings.TrimSpace(p.raw(name)) }

// has reports whether a parameter was given a value.
func (p *params) has(name string) bool { return p.text(name) != "" }

// integer returns a value from lowest to highest.
func (p *params) integer(name string, otherwise, lowest, highest int64) int64 {
	text := p.text(name)
	if text == "" {
		return otherwise
	}
	n, ok := parseInteger(text)
	switch {
	case !ok:
		p.reject("%s is %.60q; give a whole number below 2^63", name, text)
	case n < lowest:
		p.reject("%s is %d; give %d or more", name, n, lowest)
	case n > highest && p.err == nil:
		p.err = overLimit("%s is %d; give at most %d", name, n, highest)
	case n <= highest:
		return n
	}
	return otherwise
}

// required is integer for a parameter that has no default.
func (p *params) required(name string, lowest, highest int64) int64 {
	if !p.has(name) {
		p.reject("%s is required; give a whole number", name)
	}
	return p.integer(name, lowest, lowest, highest)
}

// parseInteger is the reading of whole numbers that the command line shares.
var parseInteger = query.ParseInteger

func (p *params) boolean(name string, otherwise bool) bool {
	switch text := p.text(name); strings.ToLower(text) {
	case "":
	case "true", "1", "yes", "on":
		return true
	case "false", "0", "no", "off":
		return false
	default:
		p.reject("%s is %.60q; give true or false", name, text)
	}
	return otherwise
}

// choice returns one of the choices, by default the first.
func choice[T ~string](p *params, name string, choices ...T) T {
	text := p.text(name)
	for _, c := range choices {
		if strings.EqualFold(text, string(c)) {
			return c
		}
	}
	if text != "" {
		p.reject("%s is %.60q; give one of %v", name, text, choices)
	}
	return choices[0]
}

// list reads a repeated parameter, or one like "a,b", "[1, 2]", "['a']" or "[1 2]".
// The result is nil if it is not given, and empty for "[]".
func (p *params) list(name string) (items []string) {
	p.known = append(p.known, name)
	if p.values == nil {
		return nil
	}
	for _, values := range [...][]string{p.values[name], p.values[name+"[]"]} {
		for _, value := range values {
			if value != "" && items == nil {
				items = []string{}
			}
			items = append(items, query.SplitList(value)...)
		}
	}
	return items
}

// integers is list for whole numbers.
func (p *params) integers(name string) []int64 {
	items := p.list(name)
	if items == nil {
		return nil
	}
	numbers, err := query.ParseIntegers(name, items)
	if err != nil {
		p.reject("%v", err)
	}
	return numbers
}

func (p *params) seconds(name string) (time.Duration, bool) {
	const year = 365 * 24 * 3600
	text := p.text(name)
	if text == "" {
		return 0, false
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || seconds < 0 || math.IsNaN(seconds) {
		p.reject("%s is %.60q; give a number of seconds, 0 or more", name, text)
		return 0, false
	}
	return time.Duration(min(seconds, year) * float64(time.Second)), true
}

// repeated returns each value of a parameter that may be given several times.
func (p *params) repeated(name string) (values []string) {
	p.known = append(p.known, name)
	for _, value := range slices.Concat(p.values[name], p.values[name+"[]"]) {
		if value != "" && value != "[]" {
			values = append(values, value)
		}
	}
	return values
}
