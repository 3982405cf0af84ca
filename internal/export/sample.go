package export

import (
	"cmp"
	"context"
	"strconv"

	"laltweb/internal/dataset"
)

// WindowTokens is how much of an unread sample [Encoder.Samples] holds at a time.
const WindowTokens = 64 << 10

// A Member is a part of a sample's JSON that the encoder's caller supplies. It is written as given.
type Member struct {
	Name string
	JSON []byte
}

// Number returns a member that is an integer.
func Number(name string, n int64) Member { return Member{name, strconv.AppendInt(nil, n, 10)} }

// Samples adds the samples' objects, separated by commas. A sample that has not
// been read is read and written a window at a time, so its length does not matter.
// Extra, unless it is nil, returns more members for the ith of them.
func (e *Encoder) Samples(ctx context.Context, d *dataset.Dataset, samples []dataset.Sample, include Include, extra func(i int) []Member) (err error) {
	var columns [][]byte
	if include.Columns {
		if columns, err = dataset.OtherColumnsJSON(ctx, samples); err != nil {
			return err
		}
	}
	var members []Member
	for i := range samples {
		if members = members[:0]; include.Columns {
			members = append(members, Member{"columns", columns[i]})
		}
		if extra != nil {
			members = append(members, extra(i)...)
		}
		if i > 0 {
			e.Raw(",")
		}
		if s := &samples[i]; s.Tokens == nil {
			e.longSample(d, readWindows(ctx, d, s, WindowTokens), include, members)
		} else {
			e.Sample(d, s, include, members...)
		}
	}
	return e.err
}

func (e *Encoder) longSample(d *dataset.Dataset, windows *windowReader, include Include, extra []Member) {
	e.windows = windows
	e.Sample(d, windows.sample, include, extra...)
	e.windows = nil
}

// Sample adds a sample that has been read with [Include.Extras], as an object.
// It leaves out the row's columns, which [Encoder.Samples] reads for many at once.
func (e *Encoder) Sample(d *dataset.Dataset, s *dataset.Sample, include Include, extra ...Member) {
	e.Raw(`{"index":`)
	e.Int(s.Index)
	e.Raw(`,"length":`)
	e.Int(s.Length)
	if s.Start == 0 && int64(len(s.Tokens)) == s.Length {
		e.Raw(`,"start":0,"truncated":false,`)
	} else {
		e.Raw(`,"start":`)
		e.Int(s.Start)
		e.Raw(`,"truncated":`)
		e.Raw(strconv.FormatBool(s.Truncated()))
		e.Raw(",")
	}
	e.Fields(d, s, include)
	for _, member := range extra {
		e.Raw(",")
		e.String(member.Name)
		e.buf = append(append(e.buf, ':'), member.JSON...)
	}
	e.Raw("}")
	e.spill()
}

// Fields adds the members of a sample's object from "tokens" on.
func (e *Encoder) Fields(d *dataset.Dataset, s *dataset.Sample, include Include) {
	e.field(&tokensField, d, s)
	if include == (Include{}) {
		return
	}
	if include.Text {
		e.field(&textField, d, s)
	}
	if include.Spans {
		e.field(&spansField, d, s)
	}
	if include.Labels && s.Shard.Labels.Source == nil && !include.fillsLabels {
		e.Raw(`,"labels":null`)
	} else if include.Labels {
		e.field(&labelsField, d, s)
	}
	if include.Attention {
		e.field(&attentionField, d, s)
	}
	if include.Source {
		e.source(s)
	}
	if include.Turns {
		e.turns(d, s)
	}
	if include.Examples {
		e.examples(s)
	}
}

func (e *Encoder) source(s *dataset.Sample) {
	e.Raw(`,"source":{"shard":`)
	e.String(s.Shard.Path)
	e.Raw(`,"index":`)
	e.Int(s.Local)
	e.Raw(`,"offset":`)
	if s.Offset() < 0 {
		e.Raw("null")
	} else {
		e.Int(s.Offset())
	}
	if s.Shard.DocumentID != nil {
		id, err := s.Shard.DocumentID(s.Local)
		e.err = cmp.Or(e.err, err)
		e.Raw(`,"id":`)
		e.String(id)
	}
	e.Raw("}")
}

func (e *Encoder) examples(s *dataset.Sample) {
	e.Raw(`,"examples":[`)
	for i, example := range s.Examples() {
		if i > 0 {
			e.Raw(",")
		}
		e.Raw("{")
		e.startAndEnd(example.Start, example.End)
	}
	e.Raw("]")
}

// startAndEnd closes an object with a place in the whole sample.
func (e *Encoder) startAndEnd(start, end int64) {
	e.Raw(`"start":`)
	e.Int(start)
	e.Raw(`,"end":`)
	e.Int(end)
	e.Raw("}")
	e.spill()
}
