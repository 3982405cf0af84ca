package catalog

import "laltweb/internal/analysis/measure"

// A Column is one of a row's columns besides its ids, masks and boundaries.
type Column struct {
	// Name is the one that filters take.
	Name string `json:"name"`
	Type string `json:"type"`
	// Kind is number, bool or text, or other for a column that filters cannot take.
	Kind string `json:"kind"`
}

var kindNames = map[measure.Kind]string{
	measure.Whole: "number", measure.Real: "number", measure.Real32: "number", measure.Boolean: "bool", measure.Text: "text",
}

// describeRows sets the stats that say what a row holds besides its ids.
func (e *Entry) describeRows(stats *Stats) {
	d := e.data
	stats.Mask, stats.Packed, stats.Measures = unless(d.MaskName(), ""), d.Packed(), measure.NamesFor(d)
	if d.Side != "" {
		stats.Pair = new(e.partnerName(d.Side))
	}
	for _, field := range d.OtherFields() {
		column := Column{measure.ColumnName(field.Name), field.Type, "other"}
		if kind, scalar := measure.KindOf(field); scalar {
			column.Kind = kindNames[kind]
		}
		stats.Columns = append(stats.Columns, column)
	}
}
