package rowwise

import (
	"encoding/json"
	"errors"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// An Extent is where a row or one of its lists lies.
type Extent struct {
	Offset, Size int64
	// Length is a list's number of values.
	Length int64
}

// A Builder notes the rows of one stretch of a file.
type Builder struct {
	// offsets has the rows' and then each list's.
	offsets []offsetsBuilder
	lengths []dataset.IndexBuilder
	rows    int64
}

// An offsetsBuilder codes the distances between offsets. The last distance is known only once the next stretch is.
type offsetsBuilder struct {
	distances            dataset.IndexBuilder
	first, last, longest int64
	lastSize             int64
}

// NewBuilder returns a builder for rows with so many lists.
func NewBuilder(lists int) *Builder {
	return &Builder{offsets: make([]offsetsBuilder, 1+lists), lengths: make([]dataset.IndexBuilder, lists)}
}

// Len returns the number of rows so far.
func (b *Builder) Len() int64 { return b.rows }

// Add appends a row. Its lists lie within it, even those that are empty or absent.
func (b *Builder) Add(row Extent, lists []Extent) {
	b.offsets[0].add(row, b.rows == 0)
	for i, list := range lists {
		b.offsets[1+i].add(list, b.rows == 0)
		b.lengths[i].Add(list.Length)
	}
	b.rows++
}

func (o *offsetsBuilder) add(e Extent, isFirst bool) {
	if isFirst {
		o.first = e.Offset
	} else {
		o.distances.Add(e.Offset - o.last)
	}
	o.last, o.lastSize, o.longest = e.Offset, e.Size, max(o.longest, e.Size)
}

// private is what a layout keeps besides its indexes.
type private struct {
	// First and Longest have the first offset and the largest size of the rows, and then of each list.
	First, Longest []int64
	// Format is the format's own.
	Format json.RawMessage
}

// Finish joins stretches, in order, into a layout. The format gets own back from [Load].
func Finish(stretches []*Builder, names []string, dtypes []tensor.DType, own any) (*dataset.Layout, error) {
	var filled []*Builder
	for _, b := range stretches {
		if b.rows > 0 {
			filled = append(filled, b)
		}
	}
	layout, kept := &dataset.Layout{}, private{First: make([]int64, 1+len(names)), Longest: make([]int64, 1+len(names))}
	for k := range kept.First {
		var distances []*dataset.Index
		for i, b := range filled {
			o := &b.offsets[k]
			if i+1 < len(filled) {
				o.lastSize = filled[i+1].offsets[k].first - o.last
			}
			o.distances.Add(o.lastSize)
			distances = append(distances, o.distances.Finish())
			kept.First[k], kept.Longest[k] = filled[0].offsets[k].first, max(kept.Longest[k], o.longest)
		}
		layout.Offsets = append(layout.Offsets, dataset.Join(distances...))
	}
	for k, name := range names {
		var lengths []*dataset.Index
		for _, b := range filled {
			lengths = append(lengths, b.lengths[k].Finish())
		}
		layout.Lists = append(layout.Lists, dataset.List{Name: name, DType: dtypes[k], Lengths: dataset.Join(lengths...)})
	}
	var ownErr, err error
	kept.Format, ownErr = json.Marshal(own)
	layout.Private, err = json.Marshal(kept)
	return layout, errors.Join(ownErr, err)
}

// Rows reads the rows of an indexed file, and their lists.
type Rows struct {
	content Content
	layout  *dataset.Layout
	private
}

// Load opens a layout that [Finish] made, and fills in the format's own part. It reads nothing.
func Load(content Content, layout *dataset.Layout, own any) (*Rows, error) {
	r := &Rows{content: content, layout: layout}
	n := 1 + len(layout.Lists)
	if json.Unmarshal(layout.Private, &r.private) != nil || len(r.First) != n || len(r.Longest) != n || len(layout.Offsets) != n {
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
