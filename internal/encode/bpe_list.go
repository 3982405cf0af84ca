package encode

import (
	"fmt"
	"strings"

	"laltweb/internal/vocab"
)

// A mergeListBPE is the tokenizers library's. It starts from characters, and merges in the order of a list.
type mergeListBPE struct {
	*pieces
	vocab.ModelOptions
	merges map[[2]int32]listedMerge
	cuts   spaceCuts
}

type listedMerge struct{ id, rank int32 }

func newMergeListBPE(m *vocab.Model) (*mergeListBPE, error) {
	b := &mergeListBPE{pieces: newPieces(m), ModelOptions: m.ModelOptions, merges: make(map[[2]int32]listedMerge, len(m.Merges))}
	for rank, pair := range m.Merges {
		left, right, merged := b.find(pair[0]), b.find(pair[1]), b.find(pair[0]+strings.TrimPrefix(pair[1], m.WordPrefix))
		if left == absent || right == absent || merged == absent {
			return nil, fmt.Errorf("its merge of %.40q and %.40q needs a piece that it lacks", pair[0], pair[1])
		}
		b.merges[[2]int32{left, right}] = listedMerge{merged, int32(rank)}
	}
	if !m.IgnoreMerges && m.WordPrefix == "" && m.WordSuffix == "" {
		b.cuts = newSpaceCuts(b.ids)
	}
	return b, nil
}

func (m *mergeListBPE) encode(w *workspace, text string) { m.cuts.encode(w, text, m.merge) }

func (m *mergeListBPE) merge(w *workspace, word string) {
	if id := m.find(word); m.IgnoreMerges && id != absent {
		w.ids = append(w.ids, int64(id))
		return
	}
	m.addCharacters(&w.merger, word)
	for _, s := range w.merger.merge(word, m.rule) {
		w.ids = append(w.ids, int64(s.id))
	}
}

// addCharacters gives each symbol the size 1, since this rule goes by ids. Without
// an unknown token, a character that has no piece is dropped.
func (m *mergeListBPE) addCharacters(merger *merger, word string) {
	merger.reset()
	unknownWaits := false
	addUnknown := func() {
		if unknownWaits {
			merger.add(int32(m.unknown), 1, false)
		}
		unknownWaits = false
	}
	end := 0
	for character := range strings.SplitSeq(word, "") {
		start := end
		if end += len(character); start > 0 {
			character = m.WordPrefix + character
		}
		if end == len(word) {
			character += m.WordSuffix
		}
		switch id := m.find(character); {
		case id != absent:
			addUnknown()
			merger.add(id, 1, false)
		case m.fallsBack(character):
			for i := range len(character) {
				merger.add(m.bytes[character[i]], 1, false)
			}
		case m.unknown != vocab.None:
			if !m.FuseUnknown {
				addUnknown()
			}
			unknownWaits = true
		}
	}
	addUnknown()
}

func (m *mergeListBPE) rule(_ string, left, right *symbol) (id, rank int32) {
	if merge, ok := m.merges[[2]int32{left.id, right.id}]; ok {
		return merge.id, merge.rank
	}
	return absent, 0
}
