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

// places finds the rows, or one of their lists.
type places struct {
	distances      *dataset.Index
	first, longest int64
}

func (r *Rows) places(k int) places { return places{r.layout.Offsets[k], r.First[k], r.Longest[k]} }

// at returns where a row's bytes start, and a size that covers them.
func (p places) at(row int64) (offset, size int64) {
	offset, size = p.distances.Span(row)
	return p.first + offset, min(size, p.longest)
}
