package encode

// A symbol is a part of a word while BPE merges it: the bytes from start up to end.
type symbol struct {
	id, start, end int32
	// previous and next are places in the merger's list, or absent.
	previous, next int32
	// frozen is set for a symbol that takes part in no further merge.
	frozen bool
}

// A mergeRule returns the id of what two neighbours merge into, or absent. The lowest rank merges first.
type mergeRule func(word string, left, right *symbol) (id, rank int32)

// A candidate is a possible merge. It is void once the right symbol has changed.
type candidate struct {
	// order is the rank, and then the place of the left symbol.
	order    int64
	id       int32
	rightEnd int32
}

// A merger runs BPE on one word at a time. A binary heap keeps a long word from taking quadratic time.
type merger struct {
	symbols []symbol
	heap    []candidate
}

func (m *merger) reset() { m.symbols = m.symbols[:0] }

// add appends a symbol of that many bytes.
func (m *merger) add(id int32, size int, frozen bool) {
	place, start := int32(len(m.symbols)), int32(0)
	if place > 0 {
		m.symbols[place-1].next, start = place, m.symbols[place-1].end
	}
	m.symbols = append(m.symbols, symbol{id: id, start: start, end: start + int32(size), previous: place - 1, next: absent, frozen: frozen})
}

// merge applies the rule until it merges no more, and returns the symbols that remain.
func (m *merger) merge(word string, rule mergeRule) []symbol {
	for place := range m.symbols {
		m.propose(word, rule, int32(place))
	}
	for len(m.heap) > 0 {
		best := m.pop()
		place := int32(best.order)
		left := &m.symbols[place]
		if left.frozen || left.next == absent || m.symbols[left.next].end != best.rightEnd {
			continue
		}
		right := &m.symbols[left.next]
		left.id, left.end, left.next, right.frozen = best.id, right.end, right.next, true
		if left.next != absent {
			m.symbols[left.next].previous = place
		}
		m.propose(word, rule, left.previous)
		m.propose(word, rule, place)
	}
	remaining := m.symbols[:0]
	for place := int32(0); place != absent && len(m.symbols) > 0; place = remaining[len(remaining)-1].next {
		remaining = append(remaining, m.symbols[place])
	}
	return remaining
}

// propose adds the merge of the symbol at place with the next one, if there is such a merge.
func (m *merger) propose(word string, rule mergeRule, place int32) {
	if place == absent || m.symbols[place].next == absent {
		return
	}
	left, right := &m.symbols[place], &m.symbols[m.symbols[place].next]
	if left.frozen || right.frozen {
		return
	}
	if id, rank := rule(word, left, right); id != absent {
		m.push(candidate{int64(rank)<<32 | int64(place), id, right.end})
	}
}

// push and pop are those of container/heap, which would allocate for each candidate.
func (m *merger) push(c candidate) {
	m.heap = append(m.heap, c)
	for i := len(m.heap) - 1; i > 0 && c.order < m.heap[(i-1)/2].order; i = (i - 1) / 2 {
		m.heap[i], m.heap[(i-1)/2] = m.heap[(i-1)/2], c
	}
}

func (m *merger) pop() candidate {
	best, last := m.heap[0], m.heap[len(m.heap)-1]
	m.heap[0] = last
	m.heap = m.heap[:len(m.heap)-1]
	for i, child := 0, 1; child < len(m.heap); i, child = child, 2*child+1 {
		if child+1 < len(m.heap) && m.heap[child+1].order < m.heap[child].order {
			child++
		}
		if last.order <= m.heap[child].order {
			break
		}
		m.heap[i], m.heap[child] = m.heap[child], last
	}
	return best
}
