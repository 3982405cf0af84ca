package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Match is what a path stands for.
type Match struct {
	// Root is the folder that was named, or that holds the file or starts the glob.
	Root *Folder
	// Named is the file, when the path is one.
	Named *File
	// Glob is set when the path is a pattern.
	Glob bool
	// Entries are all the files, in path order.
	Entries []Entry
}

// An Entry is a file that has been listed but not yet looked at.
type Entry struct {
	Folder *Folder
	Name   string
}

// Match expands a file, a folder or a glob. A folder is searched to any depth,
// past hidden entries. A path that exists is never taken for a glob.
func (s *Snapshot) Match(path string) (Match, error) {
	file, folder, err := s.Locate(path)
	switch {
	case file != nil:
		return Match{Root: file.folder, Named: file, Entries: []Entry{{file.folder, file.name}}}, nil
	case folder != nil:
		return folder.Match(), folder.Err()
	case errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(path, "*?[{"):
		return s.glob(path)
	}
	return Match{}, err
}

// Match returns every file below the folder, past hidden entries.
func (f *Folder) Match() Match {
	return Match{Root: f, Entries: f.search([]string{"**"})}
}

func (s *Snapshot) glob(path string) (Match, error) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(path))
	if !doublestar.ValidatePattern(pattern) {
		return Match{}, fmt.Errorf("%s: no such file, and not a valid glob", path)
	}
	_, root, _ := s.Locate(base)
	if root == nil {
		return Match{}, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	// A folder that matches stands for all that is in it.
	levels := append(strings.Split(strings.TrimSuffix(pattern, "/"), "/"), "**")
	return Match{Root: root, Glob: true, Entries: root.search(levels)}, root.Err()
}

// search lists the files below f that match a pattern, given level by level.
func (f *Folder) search(pattern []string) []Entry {
	var found []Entry
	seen := map[string]bool{}
	var visit func(folder *Folder, patterns [][]string)
	visit = func(folder *Folder, patterns [][]string) {
		if resolved, err := folder.volume.resolve(folder.path); err == nil {
			if seen[resolved] {
				return // A link has led back to a folder already searched.
			}
			seen[resolved] = true
		}
		for _, e := range folder.entries() {
			rests := advance(patterns, e.name)
			if e.isFolder && len(rests) > 0 {
				visit(folder.Sub(e.name), rests)
			} else if slices.ContainsFunc(rests, func(rest []string) bool { return len(rest) == 1 }) {
				found = append(found, Entry{folder, e.name})
			}
		}
	}
	visit(f, [][]string{pattern})
	return found
}

// advance returns what may remain of the patterns once name has matched one
// level. They are all tails of one pattern, which ends in "**".
func advance(patterns [][]string, name string) (rests [][]string) {
	hidden := strings.HasPrefix(name, ".")
	keep := func(rest []string) {
		if !slices.ContainsFunc(rests, func(kept []string) bool { return len(kept) == len(rest) }) {
			rests = append(rests, rest)
		}
	}
	for _, pattern := range patterns {
		for ; len(pattern) > 0 && pattern[0] == "**"; pattern = pattern[1:] {
			if !hidden {
				keep(pattern)
			}
		}
		if len(pattern) > 0 && (!hidden || strings.HasPrefix(pattern[0], ".")) && doublestar.MatchUnvalidated(pattern[0], name) {
			keep(pattern[1:])
		}
	}
	return rests
}
