package rowwise

import (
	"encoding/json"
	"errors"

	"laltweb/internal/dataset"
)

// Rows reads the rows of an indexed file, and their lists.
type Rows struct {
	content Content
	layout  *dataset.Layout
	private
}

// Load opens a layout that [Joiner.Finish] made, and fills in the format's own part. It reads nothing.
func Load(content Content, layout *dataset.Layout, own any) (*Rows, error) {
	r := &Rows{content: content, layout: layout}
	err := json.Unmarshal(layout.Private, &r.private)
	if n := offsetsBefore(r.Anchors); err != nil || len(r.Anchors) != len(layout.Lists) || len(r.First) != n || len(r.Longest) != n || len(layout.Offsets) != n {
		return nil, errors.New("malformed table of rows")
	}
	return r, json.Unmarshal(r.Format, own)
}
