package dataset

import (
	"sort"

	"laltweb/internal/storage"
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

// AppendSample adds a sample to runs, all of whose samples precede it.
func AppendSample(runs []Run, sample int64) []Run {
	if last := len(runs) - 1; last >= 0 && runs[last].End == sample {
		runs[last].End++
		return runs
	}
	return append(runs, Run{sample, sample + 1})
}

// Within reports whether a sample is in one of runs, which are in order.
func Within(runs []Run, sample int64) bool {
	i := sort.Search(len(runs), func(i int) bool { return runs[i].End > sample })
	return i < len(runs) && runs[i].First <= sample
}

// A Layout is all that indexing learns of a shard, and what the cache keeps of it.
type Layout struct {
	// Index covers the intact samples, as they are stored.
	Index *Index `json:"-"`
	DType tensor.DType
	// LabelType is that of labels in a file of their own, or 0 if none fit the samples.
	LabelType tensor.DType `json:",omitzero"`
	Unit      Unit
	// Problem says where the damage starts, and why, if there is any.
	Problem string `json:",omitzero"`
	// LastingProblem is the part of Problem that a writer who is still appending would not explain.
	LastingProblem string  `json:",omitempty"`
	Faults         []Fault `json:",omitzero"`
	// Assumed lists the guesses made.
	Assumed []string `json:",omitzero"`
	// Unjudged are the samples that checks skip because they are not text, such as images and filler, in order.
	Unjudged []Run `json:",omitzero"`
	// CutStart and CutEnd say that the first or last sample may be a fragment.
	CutStart, CutEnd bool `json:",omitzero"`
	// Mask describes the labels of a table.
	Mask Mask `json:",omitzero"`
	// Fields are a table's columns, and Lists those among them that were indexed.
	Fields []Field `json:",omitempty"`
	Lists  []List  `json:",omitempty"`
	// Offsets are the format's own indexes, such as where its rows start in the file.
	Offsets []*Index `json:"-"`
	// Private is whatever else the format needs in order to read, such as a page table.
	Private []byte `json:"-"`
	// Mapping keeps Private and the indexes valid, where they are mapped from the cache.
	Mapping *storage.Mapping `json:"-"`

	// examples are those of packed rows, and examplesPerRow counts each row's.
	examples       spans
	examplesPerRow *Index
	// served are the samples once padding is stripped or the rows are unpacked.
	served   spans
	unpacked bool
}
