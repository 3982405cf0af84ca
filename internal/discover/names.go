package discover

import (
	"slices"
	"strconv"
	"strings"
)

// Names remembers every name given, so that none changes or passes to another
// dataset while the server runs.
type Names struct {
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

// Assign names the groups that the user has not.
func (n *Names) Assign(groups []*Group) {
	var unnamed []*Group
	for _, g := range groups {
		if g.Name == "" {
			g.Name = n.byKey[g.Key]
		}
		if g.Name == "" {
			unnamed = append(unnamed, g)
		} else {
			n.give(g, g.Name)
		}
	}

	// All that clash take one more parent folder at a time.
	for depth := 0; len(unnamed) > 0; depth++ {
		claims := map[string][]*Group{}
		for _, g := range unnamed {
			name, _ := g.candidate(depth)
			claims[name] = append(claims[name], g)
		}
		unnamed = slices.DeleteFunc(unnamed, func(g *Group) bool {
			name, exhausted := g.candidate(depth)
			elsewhere := func(rival *Group) bool { return rival.Folder() != g.Folder() }
			switch rivals := claims[name]; {
			case len(rivals) == 1 && !n.taken[name]:
				n.give(g, name)
			case exhausted || len(rivals) > 1 && !slices.ContainsFunc(rivals, elsewhere):
				n.give(g, n.unused(name+g.extension)) // No folder can tell them apart.
			}
			return g.Name != ""
		})
	}
}

func (n *Names) give(g *Group, name string) {
	g.Name, n.byKey[g.Key], n.taken[name] = name, name, true
}

func (n *Names) unused(name string) string {
	unused := name
	for i := 2; n.taken[unused]; i++ {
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
	folder := g.Folder()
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
