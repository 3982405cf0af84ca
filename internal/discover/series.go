package discover

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/format/streaming"
	"laltweb/internal/storage"
)

// A shardSet is the shards in one folder whose names differ only in shard numbers and tags, in order.
type shardSet struct {
	pattern     string
	roles       []role
	shards      []*foundShard
	names       []fileName
	partitioned bool
}

// findSeries divides shards by folder and name.
func findSeries(shards []*foundShard) (all []*shardSet) {
	type familyKey struct{ sourceName, folder, skeleton string }
	families := map[familyKey][]*foundShard{}
	for _, shard := range shards {
		key := familyKey{shard.source.Name, shard.Files[0].Folder().Path(), shard.name.skeleton()}
		families[key] = append(families[key], shard)
	}
	for _, shards := range families {
		all = slices.AppendSeq(all, maps.Values(splitFamily(shards)))
	}
	return all
}

// splitFamily divides files whose names differ only in numbers and hashes of any kind.
func splitFamily(shards []*foundShard) map[string]*shardSet {
	slices.SortFunc(shards, compareShards)
	f := family{partitioned: shards[0].hiveRoot() != shards[0].Files[0].Folder()}
	for _, shard := range shards {
		f.names = append(f.names, shard.name)
	}
	roles, all := f.roles(), map[string]*shardSet{}
	inHex := slices.ContainsFunc(f.names, fileName.hasHexDigits)
	for _, shard := range shards {
		shard.name.inHex = inHex
		pattern := shard.name.pattern(roles)
		if all[pattern] == nil {
			all[pattern] = &shardSet{pattern: pattern, roles: roles, partitioned: f.partitioned}
		}
		s := all[pattern]
		s.shards, s.names = append(s.shards, shard), append(s.names, shard.name)
	}
	return all
}

// group returns the shard set as a dataset. Those of a Hive's folders get the same key.
func (s *shardSet) group() *Group {
	first := s.shards[0]
	g := &Group{Source: first.source, folder: first.Files[0].Folder(), stem: first.name.stem(s.roles), extension: first.name.extension}
	pattern := s.pattern
	switch {
	case streaming.AwaitsManifest(first.Files[0].Name()):
		g.stem, pattern = "", manifestPattern // It keeps its name once its manifest is written.
	case s.partitioned && isGeneric(g.stem):
		g.folder, pattern = first.hiveRoot(), g.extension
	case s.partitioned && slices.ContainsFunc(s.shards, (*foundShard).isTable):
		g.folder = first.hiveRoot()
	}
	g.Key, g.shards = g.folder.Path()+"/"+pattern, s.shards

	withHeader := slices.IndexFunc(s.shards, func(shard *foundShard) bool { return !shard.headerless && shard.Err == nil })
	for _, shard := range s.shards {
		if shard.headerless && withHeader >= 0 {
			shard.Header = &format.Header{Files: shard.Files[:1]}
			shard.Err = fmt.Errorf("its %d bytes lack the %s header or index that the other shards have; it is corrupt or unfinished",
				shard.Files[0].Size(), s.shards[withHeader].Format)
		}
	}
	if alone := len(s.shards) == 1 && first.named; !alone {
		g.Missing = s.gaps()
	}
	return g
}

// compareShards orders shards as their manifest does, or else by path.
func compareShards(a, b *foundShard) int {
	if manifest := a.Listing.Manifest; manifest != nil && manifest == b.Listing.Manifest {
		return a.Listing.Place - b.Listing.Place
	}
	return compareFiles(a.anchor(), b.anchor())
}

// anchor is the file by which a shard is placed among those of other manifests and shard sets.
func (s *foundShard) anchor() *storage.File {
	if s.Listing.Manifest != nil {
		return s.Listing.File
	}
	return s.Files[0]
}

func compareFiles(x, y *storage.File) int {
	if x.Folder() != y.Folder() {
		return CompareNaturally(x.Folder().Path(), y.Folder().Path())
	}
	if startsWithCounter(x.Name()) && startsWithCounter(y.Name()) {
		return strings.Compare(x.Name(), y.Name())
	}
	return CompareNaturally(x.Name(), y.Name())
}

// hasFileLike reports whether a folder has a file of that name, in which a * stands for a hash.
func hasFileLike(folder *storage.Folder, name string) bool {
	prefix, _, isPattern := strings.Cut(name, "*")
	if !isPattern {
		return folder.File(name) != nil
	}
	names := folder.Names()
	i, _ := slices.BinarySearch(names, prefix)
	return i < len(names) && strings.HasPrefix(names[i], prefix)
}
