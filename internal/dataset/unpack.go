package dataset

// Unpacked returns a view of the shard in which each example is a sample, or
// the shard itself if it is not packed. It reads no file.
func (s *Shard) Unpacked() *Shard {
	if !s.Packed() {
		return s
	}
	view := s.clone(" unpacked")
	layout := view.Layout
	layout.served, layout.unpacked = s.examples, true
	layout.Unjudged, layout.Mask.Misfits = s.examplesOf(s.Unjudged), s.examplesOf(s.Mask.Misfits)
	layout.Faults = nil
	for _, fault := range s.Faults {
		fault.Samples = s.examplesOf(fault.Samples)
		layout.Faults = append(layout.Faults, fault)
	}
	return view
}

// examplesOf turns runs of rows into the runs of their examples.
func (s *Shard) examplesOf(rows []Run) (examples []Run) {
	for _, run := range rows {
		first, _ := s.examplesPerRow.Span(run.First)
		last, n := s.examplesPerRow.Span(run.End - 1)
		examples = append(examples, Run{first, last + n})
	}
	return examples
}

// Unpacked returns a view of the dataset in which each example is a sample, or
// the dataset itself if it is not packed. [Dataset.RowOfExample] leads back.
func (d *Dataset) Unpacked() *Dataset {
	if !d.Packed() {
		return d
	}
	view, _ := d.view(func(shard *Shard) (*Shard, error) { return shard.Unpacked(), nil })
	return view
}

// RowOfExample returns the sample of d that holds a sample of unpacked, which
// is d's [Dataset.Unpacked], and the position at which it starts there.
func (d *Dataset) RowOfExample(unpacked *Dataset, example int64) (sample, position int64) {
	shard, local := unpacked.ShardOf(example)
	local, position = d.Shards[shard].RowOfExample(local)
	return d.FirstSample(shard) + local, position
}

// RowOfExample is [Dataset.RowOfExample] within a shard.
func (s *Shard) RowOfExample(example int64) (sample, position int64) {
	if !s.Packed() {
		return example, 0
	}
	sample, _ = s.examplesPerRow.Locate(example)
	start, _ := s.examples.at(example)
	slot, _ := s.place(sample)
	return sample, max(start-slot, 0)
}

// Row returns the stored row that holds a sample. The two differ only in an unpacked shard.
func (s *Shard) Row(sample int64) int64 {
	if s.unpacked {
		sample, _ = s.examplesPerRow.Locate(sample)
	}
	return sample
}

// StartInRow returns the position in its stored row at which a sample starts.
func (s *Shard) StartInRow(sample int64) int64 {
	if s.served.lengths == nil {
		return 0
	}
	start, _ := s.served.at(sample)
	rowStart, _ := s.Index.Span(s.Row(sample))
	return start - rowStart
}

// ServesRows reports whether each sample is a whole stored row, which it is
// not once examples are unpacked or padding is stripped.
func (s *Shard) ServesRows() bool {
	return !s.unpacked && s.Samples().Tokens() == s.Index.Tokens()
}
