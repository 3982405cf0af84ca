package dataset

import (
	"encoding/json"
	"errors"

	"laltweb/internal/lorenzo"
	"laltweb/internal/tensor"
)

// A Unit says what a sample is.
type Unit string

// The units.
const (
	Document Unit = "document"
	Sentence Unit = "sentence" // a part of a document
	Window   Unit = "window"   // a fixed cut, or a row of an array
)

// A Fault is a finding that reading a file's structure turned up.
type Fault struct {
	// Code is the finding's, such as trailing_bytes.
	Code string
	// Message leaves out the shard's name.
	Message string
	// Samples are those at fault. With none, the fault is the file's.
	Samples []Run
}

// A Run is the samples of a shard from First up to but excluding End.
type Run struct{ First, End int64 }

// A Layout is all that indexing learns of a shard, and what the cache keeps of it.
type Layout struct {
	// Index covers the intact samples, as they are stored.
	Index *Index `json:"-"`
	DType tensor.DType
	// LabelType is that of labels in a file of their own, or 0 if none fit the samples.
	LabelType tensor.DType
	Unit      Unit
	// Problem says where the damage starts, and why, if there is any.
	Problem string
	Faults  []Fault
	// Assumed lists the guesses made.
	Assumed []string
	// Unjudged are samples that are not text, such as images and filler, in order.
	Unjudged []Run
	// CutStart and CutEnd say that the first or last sample may be a fragment.
	CutStart, CutEnd bool
	// Private is whatever else the format needs in order to read, such as a page table.
	Private []byte `json:"-"`

	// Once padding is stripped, these have the tokens kept of each sample and those dropped before them.
	kept, lead *Index
}

var errBadLayout = errors.New("malformed layout")

// storedLayout is the first section of a cached layout. Private is the second.
// Two follow for each segment of Index, kept and lead.
type storedLayout struct {
	*Layout
	Segments []int
}

// Sections returns the layout in the form that the cache stores.
func (l *Layout) Sections() [][]byte {
	stored, sections := storedLayout{Layout: l}, [][]byte{nil, l.Private}
	for _, index := range []*Index{l.Index, l.kept, l.lead} {
		if index == nil {
			break
		}
		stored.Segments = append(stored.Segments, len(index.segments))
		for _, s := range index.segments {
			sections = append(sections, s.bounds.Bytes(), s.lengths)
		}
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
	if n := len(stored.Segments); n != 1 && n != 3 {
		return nil, errBadLayout
	}
	l.Private, sections = sections[1], sections[2:]
	targets := []**Index{&l.Index, &l.kept, &l.lead}
	for i, count := range stored.Segments {
		if count > len(sections)/2 {
			return nil, errBadLayout
		}
		index := &Index{}
		for range count {
			bounds, err := lorenzo.Load(sections[0])
			if err != nil {
				return nil, err
			}
			index.add(segment{bounds: bounds, lengths: sections[1]})
			sections = sections[2:]
		}
		*targets[i] = index
	}
	return l, nil
}
