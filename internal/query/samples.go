package query

import (
	"context"
	"fmt"
	"math"
	"slices"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
)

// A View says how much of each sample is wanted.
type View struct {
	Start, MaxLen int64
	Include       export.Include
	// Finding, unless empty, is the code of a finding whose place each sample gains.
	Finding string
}

// NeedsScan reports whether the view shows something that only a pass over the whole dataset can tell.
func (v View) NeedsScan() bool { return v.Include.Measures || v.Finding != "" }

// awaitInclude checks that the dataset has what is to be included, and waits for the scans that it takes.
func awaitInclude(ctx context.Context, e *catalog.Entry, d *dataset.Dataset, include export.Include) (err error) {
	if err := include.Check(d); err != nil {
		return Invalid(err.Error())
	}
	if include.Measures {
		_, err = Measures(ctx, e, nil)
	}
	return err
}

// NoSuchSample is the error of an index that is out of range.
type NoSuchSample struct{ index, samples int64 }

func (e NoSuchSample) Error() string {
	return fmt.Sprintf("there is no sample %d; the dataset has %d, counted from 0", e.index, e.samples)
}

// sampleNumber checks an index, and counts a negative one from the end.
func sampleNumber(d *dataset.Dataset, index int64) (int64, error) {
	if index < -d.Len() || index >= d.Len() {
		return 0, NoSuchSample{index, d.Len()}
	} else if index < 0 {
		return index + d.Len(), nil
	}
	return index, nil
}

// A SampleList is samples that have been looked up, but not read.
type SampleList struct {
	Data    *dataset.Dataset
	Indices []int64
	View
	// Tokens counts those in view, and Longest is the most that one sample has of them.
	Tokens, Longest int64
	// ColumnBytes estimates the size of the rows' other columns, if they are included.
	ColumnBytes int64

	entry  *catalog.Entry
	places []checks.Place
}

// ListSamples looks samples up, and waits for the scans that the view needs. A
// negative index counts from the end, and is replaced by the sample's number.
func ListSamples(ctx context.Context, e *catalog.Entry, indices []int64, view View) (SampleList, error) {
	d, err := e.Wait(ctx)
	l := SampleList{Data: d, Indices: indices, View: view, entry: e}
	if err != nil {
		return l, err
	}
	for i, index := range indices {
		number, err := sampleNumber(d, index)
		if err != nil {
			return l, err
		}
		indices[i] = number
		_, length := d.Span(number)
		count := min(max(length-view.Start, 0), view.MaxLen)
		l.Tokens, l.Longest = l.Tokens+count, max(l.Longest, count)
		if view.Include.Columns {
			shard, _ := d.ShardOf(number)
			l.ColumnBytes += d.Shards[shard].RowBytes()
		}
	}
	if err = awaitInclude(ctx, e, d, view.Include); view.Finding != "" && err == nil {
		l.places, err = FindingPlaces(ctx, e, view.Finding, indices)
	}
	return l, err
}

// Buffers are the memory that samples are read into. The zero value is ready to use, and to reuse.
type Buffers struct {
	Samples []dataset.Sample
	reader  dataset.Reader
}

// Read fills in the buffers' samples, and checks that their files have not changed.
func (b *Buffers) Read(extras dataset.Extras) error {
	if err := b.reader.Read(b.Samples, extras); err != nil {
		return err
	}
	return b.reader.Check()
}

// ReadMemory returns about the bytes that [Buffers] take for so many samples and tokens.
func ReadMemory(samples, tokens int64, extras dataset.Extras) int64 {
	const perSample, perValue = 256, 16
	columns := int64(1)
	for _, wanted := range []bool{extras.Labels, extras.Attention} {
		if wanted {
			columns++
		}
	}
	return columns * (samples*perSample + tokens*perValue)
}

// Memory returns about the bytes that [SampleList.Encode] holds, given its limit.
func (l *SampleList) Memory(limit int64) int64 {
	extras := l.Include.Extras()
	least := ReadMemory(1, export.WindowTokens, extras) + l.ColumnBytes/max(int64(len(l.Indices)), 1)
	read := min(ReadMemory(int64(len(l.Indices)), l.Tokens, extras)+l.ColumnBytes, max(limit, least))
	if l.Include.Text || l.Include.Spans {
		const textPerToken, mostBuffered = 48, 1 << 20
		return read + min(l.Tokens*textPerToken, mostBuffered)
	}
	return read
}

// Read reads all the samples into the buffers.
func (l *SampleList) Read(buffers *Buffers, extras dataset.Extras) error {
	l.find(buffers, l.Indices, math.MaxInt64)
	return buffers.Read(extras)
}

// Encode adds the samples' JSON objects, separated by commas. It reads about limit bytes at a time.
func (l *SampleList) Encode(ctx context.Context, out *export.Encoder, buffers *Buffers, limit int64) error {
	for done := 0; done < len(l.Indices); done += len(buffers.Samples) {
		// A chunk's JSON is sent before the next is read.
		if done > 0 && out.Buffered() >= flushBytes {
			if err := out.Flush(); err != nil {
				return err
			}
		}
		l.find(buffers, l.Indices[done:], limit)
		if err := ctx.Err(); err != nil {
			return err
		}
		// The encoder reads a sample that is over the limit a window at a time.
		if l.fits(&buffers.Samples[0], limit) {
			if err := buffers.Read(l.Include.Extras()); err != nil {
				return err
			}
		}
		members, err := l.members(ctx, done, len(buffers.Samples))
		if err != nil {
			return err
		}
		if done > 0 {
			out.Raw(",")
		}
		if err := out.Samples(ctx, l.Data, buffers.Samples, l.Include, members); err != nil {
			return err
		}
	}
	return nil
}

// find puts the first of the samples in the buffers: as many as can be read in limit bytes, or else one.
func (l *SampleList) find(buffers *Buffers, indices []int64, limit int64) {
	extras := l.Include.Extras()
	expected := min(int64(len(indices)), limit/ReadMemory(1, l.Tokens/max(int64(len(l.Indices)), 1), extras)+1)
	buffers.Samples = slices.Grow(buffers.Samples[:0], int(expected))
	for i, index := range indices {
		sample := l.Data.Find(index, l.Start, l.MaxLen)
		if l.Include.Columns {
			limit -= sample.Shard.RowBytes()
		}
		if limit -= ReadMemory(1, sample.Count(), extras); limit < 0 && i > 0 {
			break
		}
		buffers.Samples = append(buffers.Samples, sample)
	}
}

func (l *SampleList) fits(sample *dataset.Sample, limit int64) bool {
	return ReadMemory(1, sample.Count(), l.Include.Extras()) <= limit
}

// members returns what n samples, from a place in the list on, have in their JSON besides what is stored.
func (l *SampleList) members(ctx context.Context, from, n int) (func(i int) []export.Member, error) {
	var measures [][]byte
	var err error
	if l.Include.Measures {
		measures, err = Measures(ctx, l.entry, l.Indices[from:from+n])
	} else if l.places == nil {
		return nil, nil //nolint:nilnil // The encoder takes nil for none.
	}
	return func(i int) (members []export.Member) {
		if l.places != nil {
			members = placeMembers(l.places[from+i])
		}
		if measures != nil {
			members = append(members, export.Member{Name: "measures", JSON: measures[i]})
		}
		return members
	}, err
}
