package query

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// ParseInteger reads a whole number, and also 512.0 and 1e6, as a notebook's floats print, where they are exact.
func ParseInteger(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
}

// ParseIntegers is [ParseInteger] for the items of a parameter's list.
func ParseIntegers(parameter string, items []string) ([]int64, error) {
	numbers := make([]int64, len(items))
	for i, item := range items {
		var ok bool
		if numbers[i], ok = ParseInteger(item); !ok {
			return nil, invalidf("%s has %.60q; give whole numbers, separated by commas", parameter, item)
		}
	}
	return numbers, nil
}

// SplitList returns the items of a list such as "a,b", "[1, 2]", "['a']" or "[1 2]".
func SplitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,[]()'"`, r) })
}
