package search

import "unicode"

// A step is where some input takes an automaton, and how many matches end on the way.
type step struct{ next, matches uint16 }

// An automaton finds text in a stream of bytes, overlaps included. It is Knuth,
// Morris and Pratt's, except that a character may have several spellings, which
// need not be equally long: k, K and the three-byte Kelvin sign.
type automaton struct {
	// steps has a row for each state. In state 0 no match is under way.
	steps        [][256]step
	runes, bytes int
}

func newAutomaton(text string, ignoreCase bool) *automaton {
	a := &automaton{steps: make([][256]step, 1), bytes: len(text)}
	runes := []rune(text)
	a.runes = len(runes)
	// The shadow of a state is where the same input, less its first character, leads.
	var state, shadow uint16
	for i, r := range runes {
		spellings := spellingsOf(r, ignoreCase)
		var nextShadow uint16
		if i > 0 {
			nextShadow = a.run(shadow, []byte(spellings[0])).next
		}
		// After a whole match, only what its shadow has read still matters.
		arrival := step{next: nextShadow, matches: 1}
		if i < len(runes)-1 {
			arrival = step{next: a.addState()}
		}
		a.link(state, shadow, spellings, arrival)
		state, shadow = arrival.next, nextShadow
		if arrival.matches == 0 {
			a.steps[state] = a.steps[shadow]
		}
	}
	return a
}

// link makes each spelling of a character lead from a state to arrival, through
// new states for the bytes before its last.
func (a *automaton) link(from, shadow uint16, spellings []string, arrival step) {
	// On any other byte a new state acts as its shadow does, which is state 0 inside the first character.
	inner := map[string]uint16{}
	for _, spelling := range spellings {
		state, last := from, len(spelling)-1
		for i := range last {
			prefix := spelling[:i+1]
			if inner[prefix] == 0 {
				inner[prefix] = a.addState()
				if from != 0 {
					a.steps[inner[prefix]] = a.steps[a.run(shadow, []byte(prefix)).next]
				}
			}
			a.steps[state][spelling[i]] = step{next: inner[prefix]}
			state = inner[prefix]
		}
		a.steps[state][spelling[last]] = arrival
	}
	if from == 0 {
		for _, state := range inner {
			for _, spelling := range spellings {
				a.steps[state][spelling[0]] = a.steps[0][spelling[0]]
			}
		}
	}
}

func (a *automaton) addState() uint16 {
	a.steps = append(a.steps, [256]step{})
	return uint16(len(a.steps) - 1)
}

func (a *automaton) run(state uint16, input []byte) step {
	total := step{next: state}
	for _, b := range input {
		s := a.steps[total.next][b]
		total = step{s.next, total.matches + s.matches}
	}
	return total
}

// spellingsOf returns r and, to ignore case, all that Unicode's simple folding makes equal to it.
func spellingsOf(r rune, ignoreCase bool) []string {
	spellings := []string{string(r)}
	for other := unicode.SimpleFold(r); ignoreCase && other != r; other = unicode.SimpleFold(other) {
		spellings = append(spellings, string(other))
	}
	return spellings
}
