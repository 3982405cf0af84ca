package checks

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// maxNamed is how many files a message names.
const maxNamed = 3

// listed joins the first few items, and counts the rest.
func listed(items []string, separator string) string {
	if len(items) <= maxNamed {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %s more", strings.Join(items[:maxNamed], separator), separator, number(int64(len(items)-maxNamed)))
}

// saying sets the message.
func (f *Finding) saying(format string, args ...any) (*Finding, error) {
	f.Message = fmt.Sprintf(format, args...)
	return f, nil
}

// first says where the first example is.
func (f *Finding) first() string {
	if first := f.Examples[0]; first.Position != NoPosition {
		return fmt.Sprintf("sample %d at position %d", first.Sample, first.Position)
	}
	return fmt.Sprintf("sample %d", f.Examples[0].Sample)
}

// samples returns the count of samples, and the form of a verb that goes with it.
func (f *Finding) samples(one, many string) string {
	return plural(f.Count, "sample "+one, "samples "+many)
}

// subject is [Finding.samples] for a fault of a whole example, of which a packed row may have several.
func (e *Evidence) subject(f *Finding, one, many string) string {
	if e.Data.Packed() {
		return f.samples("holds", "hold") + " an example that " + one
	}
	return f.samples(one, many)
}

// mask names the column that the labels come from.
func (e *Evidence) mask() string {
	return "`" + strings.ReplaceAll(e.Data.MaskName(), " and ", "` and `") + "`"
}

// shown returns ids in decimal, with their text if it is known.
func (e *Evidence) shown(ids ...int64) string {
	digits := make([]string, len(ids))
	var text string
	for i, id := range ids {
		piece, _ := e.Counts.Piece(id)
		digits[i], text = e.Counts.Digits(id), text+piece
	}
	if text == "" {
		return "[" + strings.Join(digits, " ") + "]"
	}
	return fmt.Sprintf("[%s] (%q)", strings.Join(digits, " "), text)
}

// plural returns n, and the words that go with it.
func plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func number(n int64) string { return humanize.Comma(n) }

func percent(part, whole int64) string {
	share := 100 * float64(part) / float64(whole)
	if share < 10 {
		return fmt.Sprintf("%.1f%%", share)
	}
	return fmt.Sprintf("%.0f%%", share)
}
