package regex

// A Match is one of a text's matches. It replaces any match of the same Number
// that was reported before, and withdraws those with a higher one.
type Match struct {
	// Number counts the matches before it.
	Number int64
	// Start is the place that was given with its first character.
	Start int64
}

// A Machine runs a program over one text after another, for one goroutine.
type Machine struct {
	dfa
	first, current *State
	// claims has, for each thread of the current state, the match that it would make.
	claims, spare []Match
	matches       int64
}

// NewMachine returns a machine at the start of a text.
func NewMachine(p *Program) *Machine {
	m := &Machine{dfa: newDFA(p)}
	m.first = m.state(nil, edgeOfText)
	m.Reset()
	return m
}

// Reset starts a new text.
func (m *Machine) Reset() { m.current, m.claims, m.matches = m.first, m.claims[:0], 0 }

// Step reads a character at some place, in a unit of the caller's choosing. It
// returns the match that ends right before the character, if found. That match is
// empty if it would have started with the character.
func (m *Machine) Step(class Class, place int64) (match Match, found, empty bool) {
	t := m.current.transitions[class]
	if t == nil {
		t = m.build(m.current, class)
	}
	fresh := len(m.claims)
	claims := m.claims
	claims = append(claims, Match{m.matches, place})
	if found, empty = t.winner != noMatch, t.winner == fresh; found {
		match = claims[t.winner]
		if m.matches = match.Number + 1; !empty {
			claims[fresh].Number = m.matches
		}
	}
	next := m.spare[:0]
	for _, parent := range t.parents {
		next = append(next, claims[parent])
	}
	m.current, m.claims, m.spare = t.to, next, claims
	return match, found, empty
}

// State returns the state that the text so far has led to.
func (m *Machine) State() *State { return m.current }

// Final returns how many of the text's matches can no longer change.
func (m *Machine) Final() int64 {
	if len(m.claims) > 0 {
		return m.claims[0].Number
	}
	return m.matches
}

// CanJump reports whether every match so far is final.
func (m *Machine) CanJump() bool { return m.Final() == m.matches }

// Jump passes over text in which no match ends, to the state that the text leads
// to. The matches that are under way there lose their Start.
func (m *Machine) Jump(to *State) {
	m.current, m.claims = to, m.claims[:0]
	for range to.threads {
		m.claims = append(m.claims, Match{Number: m.matches})
	}
}
