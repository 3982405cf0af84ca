// Package settings holds a trainer's settings under the trainer's own names,
// from wherever people keep them: a table, launch flags, YAML, JSON, a Python
// config or a log.
//
// Names are compared in lower case, with hyphens as underscores. Those in
// nested tables are joined by dots, as in data.paths.
package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Set is layers of settings, of which the last added wins. It remembers the
// first fault in a value that was asked for, so that a trainer reads its
// settings straight down and calls [Set.Err] once.
type Set struct {
	entries map[string]entry
	layers  int
	// written are the names in the table, which someone typed for laltweb.
	written []string
	asked   map[string]bool
	err     error
}

type entry struct {
	value any
	layer int
	// rival is another value that the same log gave earlier.
	rival string
}

// New returns an empty set.
func New() *Set { return &Set{entries: map[string]entry{}, asked: map[string]bool{}} }

// Canonical returns the spelling under which a name is kept.
func Canonical(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimLeft(name, "-")), "-", "_")
}

// AddTable adds settings that were written for laltweb. Unlike a trainer's own
// files, which the trainer has accepted, they may have a misspelt name.
func (s *Set) AddTable(table map[string]any) { s.written = s.addLayer(table) }

// addLayer returns the names that it added, in order.
func (s *Set) addLayer(values map[string]any) []string {
	s.layers++
	flat := map[string]any{}
	flatten(flat, "", values)
	for name, value := range flat {
		s.entries[name] = entry{value: value, layer: s.layers}
	}
	return slices.Sorted(maps.Keys(flat))
}

func flatten(flat map[string]any, prefix string, values map[string]any) {
	for name, value := range values {
		if nested, ok := value.(map[string]any); ok {
			flatten(flat, prefix+Canonical(name)+".", nested)
		} else {
			flat[prefix+Canonical(name)] = value
		}
	}
}

// Get returns the setting that has one of these names: that of the last layer,
// and there the first named. Messages about an absent one use the first name.
func (s *Set) Get(names ...string) Value {
	found, layer := Value{set: s, Name: names[0]}, 0
	for _, name := range names {
		s.asked[Canonical(name)] = true
		e := s.entries[Canonical(name)]
		if e.layer > layer || e.layer > 0 && e.layer == layer && found.raw == nil {
			found, layer = Value{set: s, Name: name, raw: nilIfNone(e.value), rival: e.rival, present: true}, e.layer
		}
	}
	return found
}

// Refuse fails if one of the named settings, or any in a table of that name, is
// in use. The reason completes "NAME is set, which".
func (s *Set) Refuse(reason string, names ...string) {
	for _, name := range names {
		inUse := s.Get(name).InUse()
		for nested := range s.entries {
			inUse = inUse || strings.HasPrefix(nested, name+".") && s.Get(nested).InUse()
		}
		if inUse {
			s.Failf("%s is set, which %s; laltweb cannot replay that", name, reason)
		}
	}
}

// Failf records a fault, unless there is one already.
func (s *Set) Failf(format string, args ...any) { s.err = cmp.Or(s.err, fmt.Errorf(format, args...)) }

// Err returns the first fault.
func (s *Set) Err() error { return s.err }

// Unused returns the table's names that were never asked for. One that is a
// slip of the finger away from a name that was is an error, as its default
// would give another order.
func (s *Set) Unused() ([]string, error) {
	unused := slices.DeleteFunc(slices.Clone(s.written), func(name string) bool { return s.asked[name] })
	for _, name := range unused {
		for _, known := range slices.Sorted(maps.Keys(s.asked)) {
			if misspells(name, known) {
				return nil, fmt.Errorf("%s is not one of this trainer's settings; did you mean %s?", name, known)
			}
		}
	}
	return unused, nil
}

// misspells reports whether one letter added, dropped, changed or swapped with
// the next turns name into known. Underscores do not count.
func misspells(name, known string) bool {
	const shortest = 4 // Shorter names are all alike.
	a, b := strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(known, "_", "")
	if len(b) < shortest {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// String lists the settings that were asked for, so that equal strings mean an equal order.
func (s *Set) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.asked)) {
		if e, ok := s.entries[name]; ok {
			fmt.Fprintf(&text, "%s=%v\n", name, e.value)
		}
	}
	return text.String()
}
