package encode

import (
	"slices"
	"strings"
)

// A workspace holds one call's result and its buffers.
type workspace struct {
	ids []int64
	// err is the first failure. The call goes on, and its result is dropped.
	err error

	words, spare []string
	remembered   map[string][]int64
	merger       merger
	lattice      []latticeNode
}

func newWorkspace() *workspace { return &workspace{remembered: map[string][]int64{}} }

func (w *workspace) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (e *Encoder) borrow(ids []int64) *workspace {
	w := e.workspaces.Get().(*workspace)
	w.ids, w.err = ids, nil
	return w
}

func (e *Encoder) giveBack(w *workspace) ([]int64, error) {
	ids, err := w.ids, w.err
	if w.ids = nil; err == nil { // A failure may have left wrong ids remembered.
		e.workspaces.Put(w)
	}
	return ids, err
}

// Most words of a text have come before, so the ids of short ones are remembered.
const maxRemembered, maxRememberedBytes = 1 << 15, 48

// recall appends the word's ids as encode would.
func (w *workspace) recall(word string, encode func(*workspace, string)) {
	if len(word) > maxRememberedBytes {
		encode(w, word)
		return
	}
	if ids, ok := w.remembered[word]; ok {
		w.ids = append(w.ids, ids...)
		return
	}
	start := len(w.ids)
	if encode(w, word); len(w.remembered) == maxRemembered {
		clear(w.remembered)
	}
	w.remembered[strings.Clone(word)] = slices.Clone(w.ids[start:])
}
