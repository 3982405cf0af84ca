package discover

import (
	"cmp"
	"maps"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// A Group is the shards of one dataset.
type Group struct {
	// Key identifies the files from one search to the next. Both sides of a pair have the same.
	Key string
	// Name is empty until [Names.Assign] sets it. BaseName is the same, less the side of a pair.
	Name, BaseName string
	Members        []format.Member
	// Missing describes each shard that the numbering or a manifest calls for in vain.
	Missing []string
	// Source is where the first shard was found.
	Source *Source

	shards []*foundShard
	// folder holds its shards, its manifest or its Hive folders.
	folder *storage.Folder
	// stem and extension are those of its files, without shard numbers.
	stem, extension string
	// side is empty, or one of sides.
	side  dataset.Side
	sides []dataset.Side
}

// Folder returns the folder that holds the dataset.
func (g *Group) Folder() *storage.Folder { return g.folder }

// manifestPattern stands for the names of a manifest's shards in a key.
const manifestPattern = "/manifest"

// groupShards makes one dataset of the shards that a manifest lists, and one of each shard set or Hive.
func groupShards(shards []*foundShard) (groups []*Group) {
	var unlisted []*foundShard
	listed := map[*format.Manifest]bool{}
	for _, shard := range withListings(distinct(shards)) {
		manifest := shard.Listing.Manifest
		if manifest == nil {
			unlisted = append(unlisted, shard)
			continue
		}
		g := &Group{Key: manifest.File.Folder().Path() + "/" + manifestPattern, Source: shard.source, shards: []*foundShard{shard}, folder: manifest.File.Folder()}
		if !shard.named && !listed[manifest] {
			g.Missing, listed[manifest] = slices.Clone(manifest.Missing), true
		}
		groups = append(groups, g)
	}
	for _, s := range findSeries(unlisted) {
		groups = append(groups, s.group())
	}
	return merge(groups)
}

// withListings gives a shard that could not be probed its place in a manifest, so that it stays in its dataset.
func withListings(shards []*foundShard) []*foundShard {
	listings := map[*storage.File]format.Listing{}
	for _, shard := range shards {
		if manifest := shard.Listing.Manifest; manifest != nil && listings[shard.Files[0]].Manifest != manifest {
			for place, file := range manifest.Shards {
				listings[file] = format.Listing{Manifest: manifest, Place: place}
			}
		}
	}
	for _, shard := range shards {
		if shard.Err != nil {
			shard.Listing = listings[shard.Files[0]]
		}
	}
	return shards
}

// mergeNamed makes one dataset of all that a named source matches.
func mergeNamed(groups []*Group) []*Group {
	for _, g := range groups {
		if name := g.Source.Name; name != "" {
			g.Key, g.BaseName = name, name
		}
	}
	return merge(groups)
}

// merge joins the groups that have the same key, and puts all in order.
func merge(groups []*Group) []*Group {
	type key struct{ sourceName, key string }
	byKey := map[key]*Group{}
	slices.SortFunc(groups, func(a, b *Group) int { return compareShards(a.shards[0], b.shards[0]) })
	for _, g := range groups {
		k := key{g.Source.Name, g.Key}
		if first := byKey[k]; first == nil {
			byKey[k] = g
		} else {
			first.shards, first.Missing = append(first.shards, g.shards...), append(first.Missing, g.Missing...)
		}
	}
	for _, g := range byKey {
		slices.SortFunc(g.shards, compareShards)
		slices.SortFunc(g.Missing, CompareNaturally)
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *Group) int {
		return cmp.Or(CompareNaturally(a.Key, b.Key), cmp.Compare(a.Source.Name, b.Source.Name))
	})
}

// bySide returns the group with its members filled in, once for each side.
func (g *Group) bySide() (groups []*Group) {
	for _, side := range g.sides {
		half := *g
		half.side, half.shards = side, nil
		for _, shard := range g.shards {
			member := shard.Member
			member.Side = side
			half.Members = append(half.Members, member)
		}
		groups = append(groups, &half)
	}
	return groups
}

// distinct drops a shard that was reached twice, as an .idx/.bin pair is, and
// one that is another's sidecar.
func distinct(shards []*foundShard) []*foundShard {
	type use struct {
		sourceName string
		file       *storage.File
	}
	taken := make(map[use]bool, 2*len(shards))
	for _, shard := range shards {
		for _, sidecar := range shard.Files[1:] {
			taken[use{shard.source.Name, sidecar}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(shards), func(shard *foundShard) bool {
		own := use{shard.source.Name, shard.Files[0]}
		defer func() { taken[own] = true }()
		return taken[own]
	})
}
