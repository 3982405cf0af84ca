package dataset

import (
	"encoding/json"
	"errors"
	"slices"

	"laltweb/internal/lorenzo"
	"laltweb/internal/tensor"
)

var errBadLayout = errors.New("malformed layout")

// storedLayout is the first section of a cached layout. Private is the second.
// Two follow for each segment of each distinct index.
type storedLayout struct {
	*Layout
	Unpacked   bool
	NumOffsets int
	// Segments counts those of each distinct index.
	Segments []int
	// Indexes has, for each of [Layout.indexes], its place in Segments, or -1 for nil.
	Indexes []int
}

// indexes lists every place where the layout may hold an index.
func (l *Layout) indexes() []**Index {
	all := []**Index{&l.Index, &l.served.lengths, &l.served.gaps, &l.examples.lengths, &l.examples.gaps, &l.examplesPerRow}
	for i := range l.Lists {
		all = append(all, &l.Lists[i].Lengths)
	}
	for i := range l.Offsets {
		all = append(all, &l.Offsets[i])
	}
	return all
}

// Sections returns the layout in the form that the cache stores.
func (l *Layout) Sections() [][]byte {
	stored, sections := storedLayout{Layout: l, Unpacked: l.unpacked, NumOffsets: len(l.Offsets)}, [][]byte{nil, l.Private}
	var distinct []*Index
	for _, place := range l.indexes() {
		if index := *place; index != nil && !slices.Contains(distinct, index) {
			distinct, stored.Segments = append(distinct, index), append(stored.Segments, len(index.segments))
			for _, s := range index.segments {
				sections = append(sections, s.bounds.Bytes(), s.lengths)
			}
		}
		stored.Indexes = append(stored.Indexes, slices.Index(distinct, *place))
	}
	sections[0], _ = json.Marshal(stored) // It has only strings and integers.
	return sections
}

// LoadLayout is the inverse of [Layout.Sections]. The result shares their memory.
func LoadLayout(sections [][]byte) (*Layout, error) {
	l := &Layout{}
	stored := storedLayout{Layout: l}
	if len(sections) < 2 || json.Unmarshal(sections[0], &stored) != nil || max(l.DType, l.LabelType) > tensor.Int64 {
		return nil, errBadLayout
	}
	l.Private, l.unpacked = sections[1], stored.Unpacked
	distinct, err := loadIndexes(stored.Segments, sections[2:])
	if err != nil {
		return nil, err
	}
	l.Offsets = make([]*Index, min(max(stored.NumOffsets, 0), len(stored.Indexes)))
	places := l.indexes()
	if len(stored.Indexes) != len(places) || stored.Indexes[0] < 0 || slices.Max(stored.Indexes) >= len(distinct) {
		return nil, errBadLayout
	}
	for i, number := range stored.Indexes {
		if number >= 0 {
			*places[i] = distinct[number]
		}
	}
	return l, nil
}

func loadIndexes(segments []int, sections [][]byte) (indexes []*Index, err error) {
	for _, count := range segments {
		if count > len(sections)/2 {
			return nil, errBadLayout
		}
		index := &Index{}
		for range count {
			bounds, err := lorenzo.Load(sections[0])
			if err != nil {
				return nil, err
			}
			index.add(newSegment(bounds, sections[1]))
			sections = sections[2:]
		}
		indexes = append(indexes, index)
	}
	return indexes, nil
}
