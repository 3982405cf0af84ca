package benchmark

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

const (
	// sniffedRows is how many rows decide the delimiter.
	sniffedRows = 200
	// mostTitleRows may stand above the header.
	mostTitleRows = 5
	// mostNameWords is the most words in the name of a column.
	mostNameWords = 5
)

// readCSV takes any usual delimiter, with or without a header, and a title above that.
func readCSV(text []byte) (items [][]field, err error) {
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	delimiter := sniff(text)
	rows, err := parseRows(text, delimiter, false, -1)
	switch {
	case err != nil && delimiter == '\t': // Most writers of tabs never quote, so a quotation mark is text.
		rows, err = splitAtTabs(text), nil
	case errors.Is(err, csv.ErrBareQuote):
		rows, err = parseRows(text, delimiter, true, -1)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not CSV: %w", err)
	}
	names, rows := cutHeader(rows)
	for _, row := range rows {
		var fields []field
		for column, cell := range row {
			if cell = strings.TrimSpace(cell); cell != "" && column < len(names) {
				fields = append(fields, field{strings.TrimSpace(names[column]), cell})
			} else if cell != "" {
				fields = append(fields, field{text: cell})
			}
		}
		items = append(items, fields)
	}
	return items, nil
}

// sniff returns the delimiter that gives most rows one width. For a single column it is one that text lacks.
func sniff(text []byte) (delimiter rune) {
	const unitSeparator = 0x1F
	delimiter = unitSeparator
	var mostAlike int
	for _, candidate := range "\t;,|" {
		rows, _ := parseRows(text, candidate, true, sniffedRows)
		usual, alike := commonest(rows, func(row []string) int { return len(row) })
		if usual == 1 || alike <= mostAlike || 2*alike <= len(rows) {
			continue
		}
		// Under a lone name, with no header to follow, the delimiter is only punctuation.
		if first := slices.IndexFunc(rows, func(row []string) bool { return len(row) == usual }); first > 0 && len(rows[0]) == 1 && isHeader(rows[0]) && !isHeader(rows[first]) {
			continue
		}
		delimiter, mostAlike = candidate, alike
	}
	return delimiter
}

// parseRows returns up to limit rows that are not empty, or all of them if limit is negative.
func parseRows(text []byte, delimiter rune, lazyQuotes bool, limit int) (rows [][]string, err error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, lazyQuotes, -1, delimiter != '\t'
	for len(rows) != limit {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return rows, err
		}
		if filledCells(row) > 0 {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func splitAtTabs(text []byte) (rows [][]string) {
	for line := range strings.Lines(string(text)) {
		if row := strings.Split(line, "\t"); filledCells(row) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// cutHeader returns the columns' names and the rows below them. With no header, every row is an item.
func cutHeader(rows [][]string) (names []string, items [][]string) {
	usual, _ := commonest(rows, filledCells)
	for i, row := range rows[:min(len(rows), mostTitleRows+1)] {
		if filledCells(row) >= min(usual, 2) {
			if isHeader(row) {
				return row, rows[i+1:]
			}
			break
		}
	}
	return nil, rows
}

// isHeader reports whether each cell could name a column. Such a row is too short to be judged as an item.
func isHeader(row []string) bool { return !slices.ContainsFunc(row, isProse) }

// isProse reports whether a text is a question, or too long to be a name.
func isProse(text string) bool {
	wide := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }
	return len(strings.Fields(text)) > mostNameWords || strings.ContainsFunc(text, wide) && len([]rune(text)) > mostNameWords ||
		strings.Contains(text, "?")
}

func filledCells(row []string) (n int) {
	for _, cell := range row {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// commonest returns the measure that most rows have, the larger among equals, and how many have it.
func commonest(rows [][]string, measure func([]string) int) (usual, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		m := measure(row)
		if counts[m]++; counts[m] > count || counts[m] == count && m > usual {
			usual, count = m, counts[m]
		}
	}
	return usual, count
}
