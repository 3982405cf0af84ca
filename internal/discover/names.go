package discover

import (
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/dataset"
)

// Names remembers every name given, so that none changes or passes to another
// dataset while the server runs.
type Names struct {
	// byKey has base names.
	byKey map[string]string
	taken map[string]bool
}

// NewNames keeps the user's names for their sources, which may be empty as yet.
func NewNames(sources []Source) *Names {
	n := &Names{byKey: map[string]string{}, taken: map[string]bool{}}
	for _, source := range sources {
		n.taken[source.Name] = true
	}
	return n
}

// Assign names the groups. Unless the user named it, a group is called after its files or its folder.
func (n *Names) Assign(groups []*Group) {
	var unnamed []*Group
	for _, g := range groups {
		if g.BaseName != "" {
			n.give(g, g.BaseName)
		} else if _, known := n.byKey[g.Key]; !known && g.side != dataset.Rejected {
			unnamed = append(unnamed, g)
		}
	}

	// All that clash take one more parent folder at a time.
	for depth := 0; len(unnamed) > 0; depth++ {
		claims := map[string][]*Group{}
		for _, g := range unnamed {
			name, _ := g.candidate(depth)
			claims[withSide(name, g.side)] = append(claims[withSide(name, g.side)], g)
		}
		unnamed = slices.DeleteFunc(unnamed, func(g *Group) bool {
			name, exhausted := g.candidate(depth)
			elsewhere := func(rival *Group) bool { return rival.folder != g.folder }
			switch rivals := claims[withSide(name, g.side)]; {
			case len(rivals) == 1 && n.isFree(g, name):
				n.give(g, name)
			case exhausted || len(rivals) > 1 && !slices.ContainsFunc(rivals, elsewhere):
				n.give(g, n.unused(g, name+g.extension)) // No folder can tell them apart.
			}
			return g.Name != ""
		})
	}
	for _, g := range groups {
		n.give(g, n.byKey[g.Key])
	}
}

func withSide(name string, side dataset.Side) string {
	if side == "" {
		return name
	}
	return name + "." + string(side)
}

func (n *Names) give(g *Group, base string) {
	g.BaseName, g.Name, n.byKey[g.Key] = base, withSide(base, g.side), base
	for _, side := range g.sides {
		n.taken[withSide(base, side)] = true
	}
}

func (n *Names) isFree(g *Group, base string) bool {
	return !slices.ContainsFunc(g.sides, func(side dataset.Side) bool { return n.taken[withSide(base, side)] })
}

func (n *Names) unused(g *Group, name string) string {
	unused := name
	for i := 2; !n.isFree(g, unused); i++ {
		unused = name + "." + strconv.Itoa(i)
	}
	return unused
}

// candidate returns the group's name with depth parent folders in front, and
// whether there are no more of them.
func (g *Group) candidate(depth int) (name string, exhausted bool) {
	var parts []string
	if isGeneric(g.stem) {
		depth++
	} else {
		parts = []string{g.stem}
	}
	folder := g.folder
	for ; depth > 0 && !exhausted; depth-- {
		parts = slices.Insert(parts, 0, folder.Name())
		folder, exhausted = folder.Parent(), folder.Parent() == folder
	}
	name = strings.Trim(strings.NewReplacer("/", "", `\`, "").Replace(strings.Join(parts, ".")), ".")
	if name == "" {
		name = "data"
	}
	return strings.ToValidUTF8(name, "_"), exhausted
}
