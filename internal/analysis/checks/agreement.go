package checks

import "sort"

// An agreement sorts a sample's trained labels by what they equal.
type agreement struct {
	// trained counts them all. Those that equal their own id are in no other count.
	trained int64
	// next counts the labels that equal the next id, unlike the others that are
	// in the vocabulary, and invalid the rest.
	next, unlike, invalid int64
	// firstDiffering is the position of the first of next and unlike, and firstInvalid that of the first invalid.
	firstDiffering, firstInvalid int64
	invalidLabel                 int64
	// open is the label of the last fragment's last token, if isOpen. The next fragment has the id to compare it with.
	open   int64
	isOpen bool
}

// isShifted reports whether the labels are the next ids. Where an id repeats, its label is also its own.
func (a *agreement) isShifted() bool {
	return a.next > 9*a.unlike && 2*a.next > a.trained-a.next-a.unlike-a.invalid
}

// sortLabel counts a trained label that differs from its id.
func (p *pass) sortLabel(x *example, at int) {
	a, label, isLast := &x.agreement, int64(x.labels[at]), at == len(x.ids)-1
	if a.next+a.unlike == 0 {
		a.firstDiffering = x.offset + int64(at)
	}
	switch {
	case p.counter.Outside(label):
		if a.invalid++; a.invalid == 1 {
			a.firstInvalid, a.invalidLabel = x.offset+int64(at), label
		}
	case isLast && x.outline == nil:
		a.open, a.isOpen = label, true
	case isLast && a.next > 0, !isLast && label == int64(x.ids[at+1]):
		a.next++
	case !p.stopsPreviousReply(x, at):
		a.unlike++
	}
}

// sortOpenLabel counts the label that the fragment before this one left open.
func (p *pass) sortOpenLabel(x *example) {
	switch a := &x.agreement; {
	case !a.isOpen:
	case a.open == int64(x.ids[0]):
		a.next++
	case !p.isEOS(a.open):
		a.unlike++
	}
	x.agreement.isOpen = false
}

// stopsPreviousReply reports whether a label is the EOS that some writers put on
// the next turn's first token, to spare the reply a token of its own.
func (p *pass) stopsPreviousReply(x *example, at int) bool {
	if p.eos != absent && !p.isEOS(int64(x.labels[at])) {
		return false
	}
	if len(x.turns) > 0 {
		i := sort.Search(len(x.turns), func(i int) bool { return x.turns[i].Start >= at })
		return i < len(x.turns) && x.turns[i].Start == at && x.turns[i].Body > at
	}
	return at > 0 && at+1 < len(x.ids) && x.isTrained(at-1) && !x.isTrained(at+1)
}
