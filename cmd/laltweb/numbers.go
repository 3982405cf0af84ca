package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"laltweb/internal/query"
)

// readSampleNumbers reads a list in brackets, one line of numbers, or a number
// a line under an optional heading. It refuses a table, in which any column might be meant.
func readSampleNumbers(path string) ([]string, error) {
	stored, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text := strings.NewReplacer(";", ",", "\r\n", "\n", "\r", "\n").Replace(string(decoded))
	isList := strings.HasPrefix(strings.TrimSpace(text), "[")
	inColumn := !isList && strings.Contains(strings.TrimSpace(text), "\n")
	numbers := []string{}
	for i, line := range strings.Split(text, "\n") {
		items := query.SplitList(line)
		if inColumn && len(items) > 1 {
			return nil, fmt.Errorf("%s: line %d has %d values; save only the column of sample numbers", path, i+1, len(items))
		}
		for _, item := range items {
			if _, ok := query.ParseInteger(item); ok {
				numbers = append(numbers, item)
			} else if isHeading := i == 0 && len(items) == 1 && !isList && !strings.ContainsAny(item[:1], "0123456789-"); !isHeading {
				return nil, fmt.Errorf("%s: line %d has %.60q, which is no sample number", path, i+1, item)
			}
		}
	}
	return numbers, nil
}
