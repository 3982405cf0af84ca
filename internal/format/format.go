// Package format is the contract between laltweb and the file formats, which
// are its subpackages. A format works in two steps. Its [Probe] recognises a
// file from its header, cheaply. Later, once the tokenizer and the settings
// are known, its [Reader] finds the samples' boundaries.
package format

import (
	"context"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// HeadSize is how much of a file's start a probe is given.
const HeadSize = 1024

// A Probe returns the header of the shard that a file belongs to, be it the
// tokens or an index beside them. It returns nil, nil for a file of another
// format, and a [NotData] error for one that it knows to hold no samples. Any
// other error is shown as a failed dataset.
type Probe func(*Candidate) (*Header, error)

// NotData says what a known file is, such as "llm.c model weights". In a folder
// the file is passed over. If the user named it, this is the message.
type NotData string

func (what NotData) Error() string { return "it is " + string(what) + ", not a dataset" }

// A Header is what a shard says of itself.
type Header struct {
	// Format is the name that users see.
	Format string
	// Files are all that the shard reads, the one with the tokens first.
	Files []*storage.File
	// Name is that of the file with the tokens. It need be set only where that
	// file can be missing, so that an index comes first in Files.
	Name string
	// Claims are the header's fields, as users see them. Across shards, int64
	// values named n_* are added up, but for n_vocab.
	Claims map[string]any
	// VocabSize is 0 when the format does not record it.
	VocabSize int64
	// Tokenizer is the name of the one that the format records or implies.
	Tokenizer string
	// Listing is zero unless a manifest lists the shard.
	Listing Listing
	Reader  Reader
}

// A Reader opens one shard.
type Reader interface {
	// Index finds the boundaries. Damage is no error: the layout covers what is
	// intact and has a Problem. The result is cached, so it may depend only on
	// the header's files and the task's Reading.
	Index(ctx context.Context, task *Task) (*dataset.Layout, error)
	// Columns says where the values are. It runs at every start, so it should
	// read nothing: what it needs belongs in the layout.
	Columns(layout *dataset.Layout) (dataset.Columns, error)
}

// A TableReader is a [Reader] of rows with named columns, which may hold no dataset, one or two.
type TableReader interface {
	// Sides reads the schema. It returns both sides for preference pairs, else
	// one empty side, or a [NoIDs] error. Column is the user's, or empty.
	Sides(column string) ([]dataset.Side, error)
}

// NoIDs is the error of a table that has no column of token ids, such as raw text.
type NoIDs string

func (reason NoIDs) Error() string { return string(reason) }

// Settings are what the user and the tokenizer say of a dataset.
type Settings struct {
	// DType is 0 when not given.
	DType tensor.DType
	// SeqLen and VocabSize are 0 when not known.
	SeqLen, VocabSize int64
	// These are ids, or vocab.None.
	Separator, BOS, EOS, Pad int64
	// EOSIDs are all the ids that end a text, where the tokenizer lists several.
	EOSIDs []int64
	// Column and MaskColumn are empty when not given.
	Column, MaskColumn   string
	StripPadding, Unpack bool
}

// A Reading is the part of the settings that can shape an index.
type Reading struct {
	// DType is the user's, or 0.
	DType              tensor.DType
	Column, MaskColumn string
	Side               dataset.Side
	// Plan is zero unless the shard's reader is a [Planner].
	Plan Plan
}

// A Task is one shard's indexing.
type Task struct {
	Reading
	// Advance reports that about n more bytes of the files are dealt with. Any goroutine may call it.
	Advance func(n int64)
}
