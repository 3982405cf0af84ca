package dataset

import (
	"cmp"
	"slices"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// lookUpsAtOnce bounds the reads that one request makes side by side. Remote ones mostly wait.
func (s *Shard) lookUpsAtOnce() int {
	if s.Remote() {
		return 128
	}
	return pool.Workers()
}

// A Sample is a stretch of one sample's tokens.
type Sample struct {
	Index int64
	// Length is that of the whole sample, and Start the place of Tokens in it.
	Length, Start int64
	// Tokens are as stored. Those of a uint64 shard are to be read as unsigned.
	Tokens []int64
	// Labels and Attention are nil unless they were asked for and exist.
	Labels, Attention []int64

	Shard *Shard
	// Local is the sample's number in its shard.
	Local int64

	shard       int
	slot, count int64
}

// Count returns the number of tokens in the stretch, even before it is read.
func (s *Sample) Count() int64 { return s.count }

// Truncated reports whether tokens remain after the stretch.
func (s *Sample) Truncated() bool { return s.Start+s.count < s.Length }

// Offset returns the byte of the shard's file at which the sample's record
// starts, or -1 if it is not stored as a run of bytes.
func (s *Sample) Offset() int64 {
	offset := s.Shard.IDs.byteOf(s.slot - s.Shard.Gap)
	if s.Shard.FileOffset != nil {
		return s.Shard.FileOffset(offset)
	}
	return offset
}

// Find returns sample index, not yet read, cut to at most maxLen tokens from
// start. The index must be in range, and the others not negative.
func (d *Dataset) Find(index, start, maxLen int64) Sample {
	shard, local := d.ShardOf(index)
	slot, length := d.Shards[shard].place(local)
	start = min(start, length)
	return Sample{
		Index: index, Length: length, Start: start, Shard: d.Shards[shard], Local: local,
		shard: shard, slot: slot, count: min(maxLen, length-start),
	}
}

// Extras asks for columns besides the ids.
type Extras struct{ Labels, Attention bool }

// A Reader copies samples out of their files. It reuses its memory, so what it
// has read lasts until its next Read. The zero value is ready to use.
type Reader struct {
	values  []int64
	stored  []byte
	fetches []fetch
	ranges  []storage.Range
	places  []RowPlace
	touched []*Shard
}

// A fetch is one column of one sample.
type fetch struct {
	// order groups the fetches by shard and column.
	order  int
	shard  *Shard
	column *Column
	slot   int64
	count  int64
	target *[]int64
	sample *Sample
}

// Read fills in samples that [Dataset.Find] returned. Call [Reader.Check]
// before trusting them.
func (r *Reader) Read(samples []Sample, extras Extras) error {
	r.plan(samples, extras)
	if err := r.gather(); err != nil {
		return err
	}
	for i, f := range r.fetches {
		tensor.Convert(*f.target, f.column.DType, r.ranges[i].Dst)
	}
	for i := 0; i < len(samples) && extras != (Extras{}); i++ {
		s := &samples[i]
		if extras.Labels && s.Shard.LossMask {
			applyLossMask(s.Labels, s.Tokens)
		}
		// An example that is served alone has no number in its row.
		for k := 0; extras.Attention && s.Shard.unpacked && k < len(s.Attention); k++ {
			s.Attention[k] = min(s.Attention[k], 1)
		}
	}
	return nil
}

// Check returns [storage.ErrChanged] if a file that the last Read touched has changed.
func (r *Reader) Check() error {
	for _, shard := range r.touched {
		if err := shard.Check(); err != nil {
			return err
		}
	}
	return nil
}

// plan lists the fetches and gives each its range and its share of the buffers.
func (r *Reader) plan(samples []Sample, extras Extras) {
	r.fetches = slices.Grow(r.fetches[:0], len(samples))
	var nValues, nBytes int64
	for i := range samples {
		s := &samples[i]
		add := func(kind int, column *Column, target *[]int64) {
			if column.Source != nil {
				r.fetches = append(r.fetches, fetch{3*s.shard + kind, s.Shard, column, s.slot + s.Start, s.count, target, s})
				nValues += s.count
				nBytes += s.count * int64(column.DType.Size())
			}
		}
		add(0, &s.Shard.IDs, &s.Tokens)
		if extras.Labels {
			add(1, &s.Shard.Labels, &s.Labels)
		}
		if extras.Attention {
			add(2, &s.Shard.Attention, &s.Attention)
		}
	}
	if len(r.fetches) > 1 {
		slices.SortFunc(r.fetches, func(a, b fetch) int { return cmp.Compare(a.order, b.order) })
	}

	// One spare value keeps an empty sample's slices from being nil.
	r.values, r.stored = tensor.Resize(r.values, int(nValues)+1), tensor.Resize(r.stored, int(nBytes))
	r.ranges, r.places = slices.Grow(r.ranges[:0], len(r.fetches)), slices.Grow(r.places[:0], len(r.fetches))
	values, stored := r.values, r.stored
	for _, f := range r.fetches {
		size := f.count * int64(f.column.DType.Size())
		r.ranges = append(r.ranges, storage.Range{Offset: f.column.byteOf(f.slot), Dst: stored[:size:size]})
		r.places = append(r.places, RowPlace{f.sample.Local, f.sample.Start, f.sample.Length})
		*f.target = values[:f.count:f.count]
		values, stored = values[f.count:], stored[size:]
	}
}

// gather asks each source for all its ranges at once. Slow sources work side by side.
func (r *Reader) gather() error {
	var slow *errgroup.Group
	var fastErr error
	r.touched = r.touched[:0]
	for lo, hi := 0, 0; lo < len(r.fetches) && fastErr == nil; lo = hi {
		f := r.fetches[lo]
		for hi < len(r.fetches) && r.fetches[hi].order == f.order {
			hi++
		}
		if f.column == &f.shard.IDs {
			r.touched = append(r.touched, f.shard)
		}
		ranges, places := r.ranges[lo:hi], r.places[lo:hi]
		if hi == len(r.fetches) && slow == nil || !f.shard.Remote() && !decodes(f.column.Source) {
			fastErr = f.gather(ranges, places)
			continue
		}
		if slow == nil {
			slow = &errgroup.Group{}
			slow.SetLimit(f.shard.lookUpsAtOnce())
		}
		slow.Go(func() error { return pool.Recover(func() error { return f.gather(ranges, places) }) })
	}
	err := fastErr
	if slow != nil {
		err = cmp.Or(slow.Wait(), err)
	}
	if err != nil {
		// A rewritten file makes a decoder fail in any number of ways.
		return cmp.Or(r.Check(), err)
	}
	return nil
}

// gather reads ranges of the fetch's column. The places hold only where each sample is a stored row.
func (f fetch) gather(ranges []storage.Range, places []RowPlace) error {
	if rows, ok := f.column.Source.(RowSource); ok && f.shard.served.lengths == nil {
		return rows.GatherRows(ranges, places)
	}
	return f.column.Source.Gather(ranges)
}

func decodes(source Source) bool {
	decoding, ok := source.(Decoding)
	return ok && decoding.Decodes()
}
