package discover

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// A Group is the shards of one dataset.
type Group struct {
	// Key identifies the dataset from one search to the next.
	Key string
	// Name is the user's, or else empty until [Names.Assign] sets it.
	Name    string
	Members []format.Member
	// Missing describes each gap in the shards' numbering.
	Missing []string
	// Source is where the first shard was found.
	Source *Source

	// stem and extension are those of its files, without shard numbers.
	stem, extension string
}

// Folder returns the folder of the first shard.
func (g *Group) Folder() *storage.Folder { return g.Members[0].Files[0].Folder() }

// groupShards makes one dataset of the files in a folder that differ only in
// shard numbers, and one of all that a named source matches.
func groupShards(shards []foundShard) []*Group {
	type family struct{ sourceName, folder, skeleton string }
	families := map[family][]foundShard{}
	for _, shard := range distinct(shards) {
		file := shard.Files[0]
		key := family{shard.source.Name, file.Folder().Path(), splitName(shard.TokenFile()).skeleton()}
		families[key] = append(families[key], shard)
	}

	groups := map[string]*Group{}
	for key, family := range families {
		for _, s := range splitFamily(family) {
			g := s.group()
			if g.Key = key.folder + "/" + s.pattern; key.sourceName != "" {
				g.Key, g.Name = key.sourceName, key.sourceName
			}
			if earlier := groups[g.Key]; earlier != nil {
				g.Members, g.Missing = append(earlier.Members, g.Members...), append(earlier.Missing, g.Missing...)
			}
			groups[g.Key] = g
		}
	}
	for _, g := range groups {
		sortByPath(g.Members, func(m format.Member) *storage.File { return m.Files[0] })
		slices.SortFunc(g.Missing, CompareNaturally)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b *Group) int { return CompareNaturally(a.Key, b.Key) })
}

// distinct drops a shard that was reached twice, as an .idx/.bin pair is, and
// one that is another's sidecar.
func distinct(shards []foundShard) []foundShard {
	type use struct {
		sourceName string
		file       *storage.File
	}
	taken := map[use]bool{}
	for _, shard := range shards {
		for _, sidecar := range shard.Files[1:] {
			taken[use{shard.source.Name, sidecar}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(shards), func(shard foundShard) bool {
		own := use{shard.source.Name, shard.Files[0]}
		defer func() { taken[own] = true }()
		return taken[own]
	})
}

// A series is shards whose names differ only in shard numbers, in order.
type series struct {
	pattern string
	roles   []role
	shards  []foundShard
	names   []fileName
}

// splitFamily divides files whose names differ only in numbers of any kind.
func splitFamily(family []foundShard) map[string]*series {
	sortByPath(family, func(shard foundShard) *storage.File { return shard.Files[0] })
	names := make([]fileName, len(family))
	for i, shard := range family {
		names[i] = splitName(shard.TokenFile())
	}
	roles, all := rolesOf(names), map[string]*series{}
	for i, name := range names {
		pattern := name.pattern(roles)
		if all[pattern] == nil {
			all[pattern] = &series{pattern: pattern, roles: roles}
		}
		s := all[pattern]
		s.shards, s.names = append(s.shards, family[i]), append(s.names, name)
	}
	return all
}

func (s *series) group() *Group {
	g := &Group{Source: s.shards[0].source, stem: s.names[0].stem(s.roles), extension: s.names[0].extension}
	withHeader := slices.IndexFunc(s.shards, func(shard foundShard) bool { return !shard.headerless && shard.Err == nil })
	for _, shard := range s.shards {
		if shard.headerless && withHeader >= 0 {
			shard.Header = &format.Header{Files: shard.Files[:1]}
			shard.Err = fmt.Errorf("its %d bytes lack the %s header or index that the other shards have; it is corrupt or unfinished",
				shard.Files[0].Size(), s.shards[withHeader].Format)
		}
		g.Members = append(g.Members, shard.Member)
	}
	if alone := len(s.shards) == 1 && s.shards[0].named; !alone {
		g.Missing = s.gaps()
	}
	return g
}

func sortByPath[T any](items []T, file func(T) *storage.File) {
	slices.SortFunc(items, func(a, b T) int {
		x, y := file(a), file(b)
		if x.Folder() != y.Folder() {
			return CompareNaturally(x.Folder().Path(), y.Folder().Path())
		}
		return CompareNaturally(x.Name(), y.Name())
	})
}

// isGeneric reports whether a stem says nothing about the data.
func isGeneric(stem string) bool {
	return slices.Contains([]string{"", "data", "part", "shard", "chunk", "rank"}, strings.ToLower(stem))
}
