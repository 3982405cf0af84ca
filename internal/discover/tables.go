package discover

import (
	"errors"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/pool"
)

func (s *foundShard) isTable() bool {
	_, ok := s.Reader.(format.TableReader)
	return ok
}

// findSides sets the sides of a group. It returns why the group is no dataset, if it is none.
func (s Search) findSides(g *Group) (reason error) {
	g.sides = []dataset.Side{""}
	if !slices.ContainsFunc(g.shards, (*foundShard).mayBeData) {
		return g.shards[0].Err
	}
	tables := slices.DeleteFunc(slices.Clone(g.shards), func(shard *foundShard) bool { return !shard.isTable() })
	if len(tables) == 0 {
		return nil
	}
	// The first shard speaks for all, unless it has no ids: it may only be empty, or ruined.
	largest := slices.MaxFunc(tables, func(a, b *foundShard) int { return int(a.Files[0].Size() - b.Files[0].Size()) })
	for _, shard := range slices.CompactFunc([]*foundShard{tables[0], largest}, func(a, b *foundShard) bool { return a.Header == b.Header }) {
		var sides []dataset.Side
		reason = pool.Recover(func() (err error) {
			sides, err = shard.Reader.(format.TableReader).Sides(s.columnOf(g))
			return err
		})
		if reason == nil {
			g.sides = sides
			return nil
		}
	}
	named := slices.ContainsFunc(g.shards, func(shard *foundShard) bool { return shard.named })
	if _, noIDs := errors.AsType[format.NoIDs](reason); noIDs && !named {
		return reason
	}
	return nil // It fails when it is opened, and says why.
}

// columnOf returns the user's column for a group, by any of the names that it may come to have.
func (s Search) columnOf(g *Group) string {
	if column, ok := s.Columns[g.Source.Name]; ok {
		return column
	}
	for depth, exhausted := 0, g.Source.Name != "" || len(s.Columns) == 0; !exhausted; depth++ {
		var name string
		name, exhausted = g.candidate(depth)
		for _, name := range []string{name, name + g.extension} {
			if column, ok := s.Columns[name]; ok {
				return column
			}
		}
	}
	return s.Column
}
