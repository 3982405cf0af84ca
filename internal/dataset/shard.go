package dataset

import (
	"slices"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A Source is a flat run of little-endian values. A [storage.File] is one.
// Formats that store values otherwise (in pages, big-endian, by column) supply
// a Source that presents them so. It is used from many goroutines.
type Source interface {
	// ReadFull serves scans, which read on in order.
	ReadFull(dst []byte, offset int64) error
	// Gather serves look-ups, and gets all of a request's ranges at once.
	Gather(ranges []storage.Range) error
}

// A RowSource is a [Source] that stores each row apart, and would have to search for the row of each range.
type RowSource interface {
	// GatherRows is Gather for ranges that each lie within one row, and start at the matching place.
	GatherRows(ranges []storage.Range, places []RowPlace) error
}

// A RowPlace is a position in a stored row of some length.
type RowPlace struct{ Row, Position, Length int64 }

// Decoding is a [Source] that may have to decompress what it reads.
type Decoding interface {
	// Decodes reports whether a look-up takes long enough to be worth a goroutine.
	Decodes() bool
}

// A Column has one value for each token of a shard. Without a Source it is absent.
type Column struct {
	Source Source
	DType  tensor.DType
	// Offset is the byte at which the values start.
	Offset int64
}

func (c *Column) byteOf(slot int64) int64 { return c.Offset + slot*int64(c.DType.Size()) }

// IgnoredLabel marks a token that is not trained on.
const IgnoredLabel = -100

// Columns says where a shard's values are.
type Columns struct {
	IDs Column
	// Gap is the number of values before each sample that are not part of it.
	Gap int64
	// Labels holds ids and [IgnoredLabel], or with LossMask set, 0 for each token to ignore.
	Labels   Column
	LossMask bool
	// Attention holds 0 for padding.
	Attention Column
	// DocumentID returns a sample's name in the corpus it came from, if the format has one.
	DocumentID func(sample int64) (string, error)
	// FileOffset maps a byte of IDs.Source to its place in the file, or to -1
	// if it has none. Nil means that the two are the same.
	FileOffset func(offset int64) int64
	// Table reads the columns that [Layout.Fields] lists. It is nil if there are none.
	Table Table
}

// A Shard is the samples of one file, with its sidecars.
type Shard struct {
	*Layout
	Columns
	// Path is relative to the path that the user gave.
	Path  string
	Files []*storage.File
	// Format, Tokenizer and Claims are those of the shard's header.
	Format, Tokenizer string
	Claims            map[string]any
	// Key identifies the files and the settings under which they were read, in any process.
	Key string
	// Partitions are the columns that the shard's folders give it.
	Partitions []Partition
	// Side and Partner are set for half of a preference pair. The partner has as many samples.
	Side    Side
	Partner *Shard
	// Failed is set when nothing could be read. Problem says why.
	Failed bool
	// Unreachable is set when that may pass, as a network fault does.
	Unreachable bool
}

// clone returns a copy whose layout may be changed, under a longer key.
func (s *Shard) clone(keySuffix string) *Shard {
	clone, layout := *s, *s.Layout
	layout.Assumed = slices.Clip(layout.Assumed)
	clone.Layout, clone.Key = &layout, s.Key+keySuffix
	return &clone
}

// Samples returns the boundaries of the samples as they are served.
func (s *Shard) Samples() *Index {
	if s.served.lengths != nil {
		return s.served.lengths
	}
	return s.Index
}

// Bytes returns the size of the files.
func (s *Shard) Bytes() int64 { return storage.TotalSize(s.Files) }

// Check returns [storage.ErrChanged] if what was read may be of another version.
func (s *Shard) Check() error {
	for _, file := range s.Files {
		if err := file.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Remote reports whether each read costs a network round trip.
func (s *Shard) Remote() bool { return len(s.Files) > 0 && s.Files[0].Remote() }

// mayWait reports whether a look-up waits for the network, or for a compressed file of rows to be unpacked from its start.
func (s *Shard) mayWait() bool {
	_, byRow := s.IDs.Source.(RowSource)
	return s.Remote() || byRow && decodes(s.IDs.Source)
}

// place returns sample i's length and its first slot, which is a value's number in the columns.
func (s *Shard) place(i int64) (slot, length int64) {
	if s.served.lengths != nil {
		slot, length = s.served.at(i)
	} else {
		slot, length = s.Index.Span(i)
	}
	return slot + (i+1)*s.Gap, length
}

// places is place for a run of samples. It fills all but the last of starts
// and ends, which are both one longer than the run.
func (s *Shard) places(starts, ends []int64, first int64) {
	n := len(starts) - 1
	if s.served.lengths != nil {
		s.served.fill(starts, ends, first)
	} else {
		s.Index.Bounds(starts, first)
		copy(ends, starts[1:])
	}
	if gap, gaps := s.Gap, first*s.Gap; gap != 0 {
		for i := range ends[:n] {
			gaps += gap
			starts[i], ends[i] = starts[i]+gaps, ends[i]+gaps
		}
	}
}
