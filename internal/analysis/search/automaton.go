package search

import "laltweb/internal/analysis/search/regex"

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
	// A state's fallback, KMP's failure link, is where the same input leads without its first character.
	var state, fallback uint16
	for i, r := range runes {
		spellings := spellingsOf(r, ignoreCase)
		var nextFallback uint16
		if i > 0 {
			nextFallback = a.run(fallback, []byte(spellings[0])).next
		}
		// After a whole match, only what its fallback has read still matters.
		arrival := step{next: nextFallback, matches: 1}
		if i < len(runes)-1 {
			arrival = step{next: a.addState()}
		}
		a.link(state, fallback, spellings, arrival)
		state, fallback = arrival.next, nextFallback
		if arrival.matches == 0 {
			a.steps[state] = a.steps[fallback]
		}
	}
	return a
}

// link makes each spelling of a character lead from a state to arrival, through
// new states for the bytes before its last.
func (a *automaton) link(from, fallback uint16, spellings []string, arrival step) {
	// On any other byte a new state acts as its fallback does, which is state 0 inside the first character.
	inner := map[string]uint16{}
	for _, spelling := range spellings {
		state, last := from, len(spelling)-1
		for i := range last {
			prefix := spelling[:i+1]
			if inner[prefix] == 0 {
				inner[prefix] = a.addState()
				if from != 0 {
					a.steps[inner[prefix]] = a.steps[a.run(fallback, []byte(prefix)).next]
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

// spellingsOf returns r and, to ignore case, its other cases.
func spellingsOf(r rune, ignoreCase bool) (spellings []string) {
	if !ignoreCase {
		return []string{string(r)}
	}
	for _, other := range regex.Cases(r) {
		spellings = append(spellings, string(other))
	}
	return spellings
}
