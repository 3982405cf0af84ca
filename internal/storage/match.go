package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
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
	// Unlisted stand for the folders below Root that could not be searched. Their Check says why.
	Unlisted []*File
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
	return f.search([]string{"**"})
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
	// So that "runs [old]/*.bin" needs no escapes, a level that exists is taken as it is.
	for len(levels) > 2 && root.hasFolder(levels[0]) {
		root, levels = root.Sub(levels[0]), levels[1:]
	}
	match := root.search(levels)
	match.Glob = true
	return match, root.Err()
}

func (f *Folder) hasFolder(name string) bool {
	e, ok := find(f.entries(), name)
	return ok && e.isFolder
}

// isBlobStore reports whether the folder of that name holds the files of a
// Hugging Face cache, which are found under their real names in snapshots/.
func (f *Folder) isBlobStore(name string) bool {
	return name == "blobs" && f.hasFolder(name) && f.hasFolder("snapshots")
}

// search lists the files below f that match a pattern, given level by level.
func (f *Folder) search(pattern []string) Match {
	found := Match{Root: f}
	seen := map[string]bool{}
	var visit func(folder *Folder, patterns [][]string)
	visit = func(folder *Folder, patterns [][]string) {
		if resolved, err := folder.volume.resolve(folder.path); err == nil {
			if seen[resolved] {
				return // A link has led back to a folder already searched.
			}
			seen[resolved] = true
		}
		if err := folder.Err(); err != nil && folder != f {
			found.Unlisted = append(found.Unlisted, &File{folder: folder.Parent(), name: folder.Name(), content: unreadable{errors.Unwrap(err)}})
		}
		for _, e := range folder.entries() {
			if folder.isBlobStore(e.name) {
				continue
			}
			rests := advance(patterns, e.name)
			if e.isFolder && len(rests) > 0 {
				visit(folder.Sub(e.name), rests)
			} else if slices.ContainsFunc(rests, func(rest []string) bool { return len(rest) == 1 }) {
				found.Entries = append(found.Entries, Entry{folder, e.name})
			}
		}
	}
	if f.volume.remote() {
		f.listAhead(pattern)
	}
	visit(f, [][]string{pattern})
	return found
}

// listAhead lists the folders that a search will visit, a whole level at a time.
func (f *Folder) listAhead(pattern []string) {
	level := map[*Folder][][]string{f: {pattern}}
	for len(level) > 0 {
		eachFolder(slices.Collect(maps.Keys(level)), func(folder *Folder) { folder.entries() })
		next := map[*Folder][][]string{}
		for folder, patterns := range level {
			for _, e := range folder.entries() {
				if rests := advance(patterns, e.name); e.isFolder && len(rests) > 0 {
					next[folder.Sub(e.name)] = rests
				}
			}
		}
		level = next
	}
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
