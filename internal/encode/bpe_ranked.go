package encode

// A rankedBPE is tiktoken's. It starts from bytes, and a token's id is also the rank of the merge that makes it.
type rankedBPE struct{ *pieces }

func (m rankedBPE) encode(w *workspace, word string) {
	if id := m.find(word); id != absent {
		w.ids = append(w.ids, int64(id))
	} else {
		w.recall(word, m.merge)
	}
}

func (m rankedBPE) merge(w *workspace, word string) {
	w.merger.reset()
	for i := range len(word) {
		w.merger.add(m.find(word[i:i+1]), 1, false)
	}
	for _, s := range w.merger.merge(word, m.rule) {
		if s.id == absent {
			m.appendUnknown(w, word[s.start:s.end])
		} else {
			w.ids = append(w.ids, int64(s.id))
		}
	}
}

func (m rankedBPE) rule(word string, left, right *symbol) (id, rank int32) {
	id = m.find(word[left.start:right.end])
	return id, id
}
