package dataset

import (
	"context"

	"laltweb/internal/pool"
	"laltweb/internal/vocab"
)

// StripPadding makes the samples leave out the padding at their ends: what the
// attention mask marks, or without one, the pad id. Where that id is also EOS,
// the first one after the content is the sample's own. It changes the layout,
// so call it before the shard is shared.
func (s *Shard) StripPadding(ctx context.Context, pad, eos int64) error {
	if s.Attention.Source == nil && pad == vocab.None {
		s.Assumed = append(s.Assumed, "no padding: there is no attention mask and no pad id, so --strip-padding needs --pad")
		return nil
	}
	parts := s.Parts()
	kept, lead := make([]*Index, len(parts)), make([]*Index, len(parts))
	scanners := make([]Scanner, pool.Workers())
	err := pool.Parallel(ctx, len(parts), func(worker, i int) error {
		scanners[worker].Attention = true
		strip := stripper{pad: int32(pad), keepsEOS: pad == eos}
		err := scanners[worker].Scan(ctx, parts[i], strip.visit)
		kept[i], lead[i] = strip.kept.Finish(), strip.lead.Finish()
		return err
	})
	if err == nil {
		s.kept, s.lead = Join(kept...), Join(lead...)
	}
	return err
}

type stripper struct {
	pad        int32
	keepsEOS   bool
	kept, lead IndexBuilder
	// The content of the current sample so far. It is empty while end is 0.
	start, end int64
}

func (st *stripper) visit(b *Block) error {
	marks, padding := b.IDs, st.pad
	if b.Attention != nil {
		marks, padding = b.Attention, 0
	}
	for i := range b.Len() {
		fragment := marks[b.Starts[i]:b.Ends[i]]
		lo, hi := 0, len(fragment)
		for lo < hi && fragment[lo] == padding {
			lo++
		}
		for lo < hi && fragment[hi-1] == padding {
			hi--
		}
		if lo < hi {
			if st.end == 0 {
				st.start = b.Offset + int64(lo)
			}
			st.end = b.Offset + int64(hi)
		}
		if b.Rest > 0 {
			continue
		}
		if st.keepsEOS && b.Attention == nil && st.end > 0 {
			st.end = min(st.end+1, b.Offset+int64(len(fragment)))
		}
		st.lead.Add(st.start)
		st.kept.Add(st.end - st.start)
		st.start, st.end = 0, 0
	}
	return nil
}
