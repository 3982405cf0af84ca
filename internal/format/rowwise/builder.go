package rowwise

import (
	"encoding/json"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// An Extent is where a row or one of its lists lies.
type Extent struct {
	Offset, Size int64
	// Length is a list's number of values.
	Length int64
}

// An Anchor says where a list of plain values ends in every row. Such a list needs no offsets of its own.
type Anchor struct {
	// Distance is the bytes from the row's start to the list's end, or with FromEnd, from there to the row's end.
	Distance int64
	FromEnd  bool
}

// A Builder notes the rows of one stretch of a file.
type Builder struct {
	// RowTable, unless 0, is the byte at which a plain local file has each row's offset, and the last one's
	// end, as u32s. Those are as fast to look up as an index, so none is made of them.
	RowTable int64

	anchors []*Anchor
	// offsets has the rows', and then those of each list that has no anchor.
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

// NewBuilder returns a builder for rows with a list for each anchor. Any of those may be nil.
func NewBuilder(anchors []*Anchor) *Builder {
	b := &Builder{anchors: anchors, offsets: make([]offsetsBuilder, offsetsBefore(anchors)), lengths: make([]dataset.IndexBuilder, len(anchors))}
	for k := range b.offsets {
		b.offsets[k].distances.NoTally = true
	}
	return b
}

// offsetsBefore returns how many series of offsets the rows and some lists take.
func offsetsBefore(anchors []*Anchor) int {
	n := 1
	for _, anchor := range anchors {
		if anchor == nil {
			n++
		}
	}
	return n
}

// Len returns the number of rows so far.
func (b *Builder) Len() int64 { return b.rows }

// Add appends a row. Its lists lie within it, even those that are empty or absent.
func (b *Builder) Add(row Extent, lists []Extent) {
	if b.RowTable == 0 {
		b.offsets[0].add(row, b.rows == 0)
	}
	offsets := b.offsets[1:]
	for i, list := range lists {
		if b.anchors[i] == nil {
			offsets[0].add(list, b.rows == 0)
			offsets = offsets[1:]
		}
		b.lengths[i].Add(list.Length)
	}
	b.rows++
}

// AddAnchored appends rows that follow the last one with no gap, given their
// sizes. Every list must have an anchor, and has at least as many lengths.
func (b *Builder) AddAnchored(sizes []int64, lengths [][]int64) {
	for i := 0; i < len(sizes) && b.RowTable == 0; i++ {
		o := &b.offsets[0]
		o.add(Extent{Offset: o.last + o.lastSize, Size: sizes[i]}, false)
	}
	for i := range b.lengths {
		dataset.AddAll(&b.lengths[i], lengths[i][:len(sizes)])
	}
	b.rows += int64(len(sizes))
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
	// First and Longest have the first offset and the largest size of the rows, and then of each list that has no anchor.
	First, Longest []int64
	Anchors        []*Anchor
	RowTable       int64
	// Format is the format's own.
	Format json.RawMessage
}

// A Joiner makes a layout of stretches, given in order. It keeps only the last one's builder. The zero value is ready to use.
type Joiner struct {
	last *Builder
	// distances and lengths have a run for each stretch before the last.
	distances, lengths [][]*dataset.Index
	private
}

// Add appends a stretch, whose builder must not be used again.
func (j *Joiner) Add(next *Builder) {
	if j.last == nil {
		j.distances, j.lengths = make([][]*dataset.Index, len(next.offsets)), make([][]*dataset.Index, len(next.lengths))
		j.First, j.Longest = make([]int64, len(next.offsets)), make([]int64, len(next.offsets))
		j.Anchors, j.RowTable = next.anchors, next.RowTable
	}
	switch {
	case j.last == nil || j.last.rows == 0:
		for k := range next.offsets {
			j.First[k] = next.offsets[k].first
		}
	case next.rows == 0:
		return
	default:
		for k := range next.offsets {
			j.last.offsets[k].lastSize = next.offsets[k].first - j.last.offsets[k].last
		}
		j.closeLast()
	}
	j.last = next
}

func (j *Joiner) closeLast() {
	for k := range j.last.offsets {
		o := &j.last.offsets[k]
		o.distances.Add(o.lastSize)
		j.distances[k], j.Longest[k] = append(j.distances[k], o.distances.Finish()), max(j.Longest[k], o.longest)
	}
	for k := range j.last.lengths {
		j.lengths[k] = append(j.lengths[k], j.last.lengths[k].Finish())
	}
}

// Finish returns the layout of one stretch or more. The format gets own back from [Load].
func (j *Joiner) Finish(names []string, dtypes []tensor.DType, own any) (layout *dataset.Layout, err error) {
	if j.last.rows > 0 {
		j.closeLast()
	}
	layout = &dataset.Layout{}
	for _, runs := range j.distances {
		layout.Offsets = append(layout.Offsets, dataset.Join(runs...))
	}
	for k, name := range names {
		layout.Lists = append(layout.Lists, dataset.List{Name: name, DType: dtypes[k], Lengths: dataset.Join(j.lengths[k]...)})
	}
	if j.Format, err = json.Marshal(own); err == nil {
		layout.Private, err = json.Marshal(j.private)
	}
	return layout, err
}
