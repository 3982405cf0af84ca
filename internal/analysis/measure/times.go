package measure

import (
	"strings"
	"time"

	"laltweb/internal/dataset"
)

func holdsTimes(field dataset.Field) bool {
	return strings.HasPrefix(field.Type, "timestamp") || strings.HasPrefix(field.Type, "date")
}

// A moment is a date or a timestamp. One without a zone is a reading of a clock, held as if in UTC.
type moment struct {
	time.Time
	hasZone bool
}

// momentLayouts are ISO 8601's. A fraction may follow the seconds in any of them.
var momentLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15", time.DateOnly, "2006-01", "2006",
}

func parseMoment(text string) (moment, bool) {
	text = strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", "") // As pandas and SQL write it.
	for _, layout := range momentLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return moment{at, strings.Contains(layout, "Z")}, true
		}
	}
	return moment{}, false
}

// compareTo orders m and an operand. One without a zone is taken to be in m's.
func (m moment) compareTo(operand moment) int {
	if _, offset := m.Zone(); !operand.hasZone {
		return m.Add(time.Duration(offset) * time.Second).Compare(operand.Time)
	}
	return m.Compare(operand.Time)
}
