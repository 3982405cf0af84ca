package rows

import (
	"cmp"
	"slices"

	"laltweb/internal/dataset"
)

// NeMo and Megatron-Bridge record neither whether their loss_mask is shifted nor
// whether they padded each example. The first examples show both.
const sampledExamples, sampledRowLimit, fewestExamples = 256, 1 << 20, 8

// A maskedRows reads the ids and the loss mask of rows, in order.
type maskedRows struct {
	*indexer
	list              int
	ids, mask         valueReader
	idsOfRow, maskRow []int64
}

// newMaskedRows returns nil unless the table has NeMo's columns.
func (x *indexer) newMaskedRows() *maskedRows {
	list := slices.IndexFunc(x.Lists, isLossMask)
	if list < 0 || listWithRole(x.Layout, roleStarts) < 0 {
		return nil
	}
	return &maskedRows{indexer: x, list: list, ids: x.newValueReader(0), mask: x.newValueReader(list)}
}

// read returns a row's ids and mask, which last until the next call, or nil if they do not match.
func (m *maskedRows) read(row int64) (ids, mask []int64, err error) {
	idsStart, length := m.Index.Span(row)
	maskStart, maskLength := m.Lists[m.list].Lengths.Span(row)
	if length != maskLength || length > sampledRowLimit {
		return nil, nil, nil
	}
	m.idsOfRow, m.maskRow = m.ids.append(m.idsOfRow[:0], idsStart, length), m.mask.append(m.maskRow[:0], maskStart, length)
	return m.idsOfRow, m.maskRow, cmp.Or(m.ids.err, m.mask.err)
}

// writerTraits is what the first examples show of their writer.
type writerTraits struct {
	examples, odd, endTrained int
	// These count the ids at which the mask turns to 1, and those just before.
	atRise, beforeRise dataset.Tally
	rises              int64
}

func (m *maskedRows) sampleTraits() (*writerTraits, error) {
	h, starts := &writerTraits{}, listWithRole(m.Layout, roleStarts)
	reader := m.newValueReader(starts)
	for row := int64(0); row < min(m.Index.Len(), sampledExamples) && h.examples < sampledExamples; row++ {
		ids, mask, err := m.read(row)
		if err != nil {
			return nil, err
		}
		from, count := m.Lists[starts].Lengths.Span(row)
		if examples, problem := byStarts(nil, reader.values(from, from+count), int64(len(ids))); problem == "" {
			for _, example := range examples {
				h.add(ids[example.Start:example.End], mask[example.Start:example.End])
			}
		}
	}
	return h, reader.err
}

func (h *writerTraits) add(ids, mask []int64) {
	h.examples++
	h.odd += len(ids) % 2
	if mask[len(mask)-1] != 0 {
		h.endTrained++
	}
	for i := 1; i < len(mask); i++ {
		if mask[i] != 0 && mask[i-1] == 0 {
			h.rises++
			h.atRise.Add(ids[i], 1)
			h.beforeRise.Add(ids[i-1], 1)
		}
	}
}

// shifts reports whether the mask is shifted. NeMo stored chat masks unshifted
// until August 2025. Such a mask is 1 at each example's end, and turns to 1 just
// after the id that ends the assistant's header, where a shifted one does at that id.
func (h *writerTraits) shifts() bool {
	usual := func(ids *dataset.Tally) bool {
		for _, count := range ids.All() {
			if 10*count >= 9*h.rises {
				return true
			}
		}
		return false
	}
	return h.examples < fewestExamples || 2*h.endTrained < h.examples || usual(&h.atRise) || !usual(&h.beforeRise)
}

// pads reports whether examples are padded to a multiple, as by pad_seq_to_mult.
// That is even, so nearly all lengths are even, or are odd for the one extra token that the writer adds.
func (h *writerTraits) pads() bool {
	return h.examples >= fewestExamples && 10*max(h.odd, h.examples-h.odd) >= 9*h.examples
}

// trimPadding ends each of a row's examples before a last run of one untrained id that follows a trained token.
func (m *maskedRows) trimPadding(row int64, examples []dataset.Span) error {
	ids, mask, err := m.read(row)
	if len(ids) == 0 || err != nil {
		return err
	}
	if m.Mask.Shifted {
		mask = slices.Insert(mask, 0, 0)
	}
	for i, example := range examples {
		end := example.End
		for end > example.Start+1 && ids[end-1] == ids[example.End-1] && mask[end-1] == 0 {
			end--
		}
		if end > example.Start+1 && mask[end-1] != 0 {
			examples[i].End = end
		}
	}
	return nil
}
