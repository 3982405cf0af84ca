package catalog

import (
	"slices"
	"strconv"
	"strings"
)

// names remembers every name given, so that none changes or passes to another
// dataset while the server runs. Call reserve first.
type names struct {
	byKey map[string]string
	taken map[string]bool
}

// reserve keeps the user's names for their sources, which may be empty as yet.
func (n *names) reserve(sources []Source) {
	n.byKey, n.taken = map[string]string{}, map[string]bool{}
	for _, source := range sources {
		n.taken[source.Name] = true
	}
}

// assign names the groups that the user has not.
func (n *names) assign(groups []*group) {
	var unnamed []*group
	for _, g := range groups {
		if g.name == "" {
			g.name = n.byKey[g.key]
		}
		if g.name == "" {
			unnamed = append(unnamed, g)
		} else {
			n.give(g, g.name)
		}
	}

	// All that clash take one more parent folder at a time.
	for depth := 0; len(unnamed) > 0; depth++ {
		claims := map[string][]*group{}
		for _, g := range unnamed {
			name, _ := g.candidate(depth)
			claims[name] = append(claims[name], g)
		}
		unnamed = slices.DeleteFunc(unnamed, func(g *group) bool {
			name, exhausted := g.candidate(depth)
			elsewhere := func(rival *group) bool { return rival.folder() != g.folder() }
			switch rivals := claims[name]; {
			case len(rivals) == 1 && !n.taken[name]:
				n.give(g, name)
			case exhausted || len(rivals) > 1 && !slices.ContainsFunc(rivals, elsewhere):
				n.give(g, n.unused(name+g.extension)) // No folder can tell them apart.
			}
			return g.name != ""
		})
	}
}

func (n *names) give(g *group, name string) {
	g.name, n.byKey[g.key], n.taken[name] = name, name, true
}

func (n *names) unused(name string) string {
	unused := name
	for i := 2; n.taken[unused]; i++ {
		unused = name + "." + strconv.Itoa(i)
	}
	return unused
}

// candidate returns the group's name with depth parent folders in front, and
// whether there are no more of them.
func (g *group) candidate(depth int) (name string, exhausted bool) {
	var parts []string
	if isGeneric(g.stem) {
		depth++
	} else {
		parts = []string{g.stem}
	}
	folder := g.folder()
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
