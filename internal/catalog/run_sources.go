package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"laltweb/internal/discover"
	"laltweb/internal/format"
	"laltweb/internal/order"
	"laltweb/internal/storage"
)

// A runFile is a file that a run reads, as a member of the group that serves it.
type runFile struct {
	group *discover.Group
	// path is empty for all of the group's files.
	path string
}

// A runInput is what one of a run's paths stands for.
type runInput struct {
	files []runFile
	err   error
}

// runSources makes datasets of what the runs read, beside those that the user's own sources gave.
type runSources struct {
	snapshot *storage.Snapshot
	search   discover.Search
	groups   []*discover.Group
	// byFile lists, by the path of a file of tokens, the groups that have it.
	byFile map[string][]*discover.Group
	keys   map[string]bool
	inputs map[order.Input]runInput
	// dtypes has the type of a group's ids, where only a run tells it.
	dtypes map[*discover.Group]string
}

// findRunSources adds the runs' sources to what was found, unless they are in it.
func (c *Catalog) findRunSources(snapshot *storage.Snapshot, found *discover.Found) *runSources {
	s := &runSources{
		snapshot: snapshot, search: c.options.search(), byFile: map[string][]*discover.Group{}, keys: map[string]bool{},
		inputs: map[order.Input]runInput{}, dtypes: map[*discover.Group]string{},
	}
	if len(c.plannedRuns) == 0 {
		return s
	}
	s.search.Only, s.search.AllowEmpty = discover.Datasets, false
	for _, g := range found.Groups {
		s.add(g)
	}
	var flat []order.Input
	for _, run := range c.plannedRuns {
		for _, input := range run.plan.Inputs {
			if _, known := s.inputs[input]; !input.Indexed {
				flat = append(flat, input)
			} else if run.Builtin != nil {
				s.inputs[input] = runInput{err: fs.ErrNotExist}
			} else if !known {
				s.inputs[input] = s.findIndexed(input)
			}
		}
	}
	s.findFlat(flat)
	found.Groups = s.groups
	return s
}

func (s *runSources) add(g *discover.Group) {
	s.groups, s.keys[g.Key] = append(s.groups, g), true
	for _, m := range g.Members {
		s.byFile[m.Files[0].Path()] = append(s.byFile[m.Files[0].Path()], g)
	}
}

// addOwn is add for a group that may have the key of one with other files.
func (s *runSources) addOwn(g *discover.Group) {
	for s.keys[g.Key] {
		g.Key += " for a run"
	}
	s.add(g)
}

func (s *runSources) discover(paths ...string) ([]*discover.Group, error) {
	search := s.search
	search.Sources = nil
	for _, path := range paths {
		search.Sources = append(search.Sources, Source{Path: path})
	}
	found, err := search.Run(s.snapshot)
	return found.Groups, err
}

// findIndexed gives an input a dataset of exactly its files, so that the
// numbers of its samples are the trainer's, and a blend shows its share.
func (s *runSources) findIndexed(input order.Input) runInput {
	groups, err := s.discover(input.Path)
	if err != nil {
		return runInput{err: err}
	} else if len(groups) != 1 {
		return runInput{err: fmt.Errorf("%s holds %d datasets, and the trainer reads one; name its folder or its files", input.Name, len(groups))}
	}
	g := groups[0]
	sameFile := func(a, b format.Member) bool { return a.Files[0].Path() == b.Files[0].Path() }
	rivals := s.byFile[g.Members[0].Files[0].Path()]
	if i := slices.IndexFunc(rivals, func(rival *discover.Group) bool { return slices.EqualFunc(rival.Members, g.Members, sameFile) }); i >= 0 {
		g = rivals[i]
	} else {
		s.addOwn(g)
	}
	return runInput{files: []runFile{{group: g}}}
}

// findFlat groups the files that no dataset has yet as shards are grouped anywhere.
func (s *runSources) findFlat(inputs []order.Input) {
	var unserved []string
	for _, input := range inputs {
		found := s.list(input)
		for _, file := range found.files {
			if s.byFile[file.path] == nil {
				unserved = append(unserved, file.path)
			}
		}
		s.inputs[input] = found
	}
	groups, _ := s.discover(slices.Compact(slices.Sorted(slices.Values(unserved)))...) // A file that gives no shard is named below.
	for _, g := range groups {
		g.Missing = nil // The run names its files, so a gap in their numbers is no loss.
		s.addOwn(g)
	}
	for _, input := range inputs {
		found := s.inputs[input]
		for i, file := range found.files {
			if s.byFile[file.path] == nil {
				s.inputs[input] = runInput{err: fmt.Errorf("%s is not a file of tokens", file.path)}
			} else if found.files[i].group = s.byFile[file.path][0]; input.DType != 0 {
				s.dtypes[found.files[i].group] = input.DType.String()
			}
		}
	}
}

// list returns an input's files, as yet in no group.
func (s *runSources) list(input order.Input) (found runInput) {
	match, err := s.snapshot.Match(input.Path)
	switch {
	case err != nil:
		return runInput{err: err}
	case len(match.Entries) == 0:
		return runInput{err: fmt.Errorf("%s: %w", input.Path, fs.ErrNotExist)}
	case match.Named != nil:
		return runInput{files: []runFile{{path: match.Named.Path()}}}
	case !input.Several || !match.Glob:
		return runInput{err: errors.New(input.Path + " is a folder, but the trainer takes files")}
	}
	for _, entry := range match.Entries {
		found.files = append(found.files, runFile{path: entry.Folder.File(entry.Name).Path()})
	}
	return found
}
