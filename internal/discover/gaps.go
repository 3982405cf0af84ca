package discover

import (
	"fmt"
	"slices"
)

// gaps describes each run of shards that the numbering calls for and the folder lacks.
func (s *shardSet) gaps() (gaps []string) {
	numbered := slices.Index(s.roles, shardCount) - 1
	if first := slices.Index(s.roles, shardNumber); numbered < 0 && (s.partitioned || slices.Index(s.roles, tag) > first) {
		return nil // Spark and its kind number a file by its task, and a task with no rows writes none.
	}
	folder := s.shards[0].Files[0].Folder()
	report := func(like fileName, place int, first, last int64) {
		switch name := like.with(place, first); {
		case first > last || hasFileLike(folder, name): // A glob may leave shards out on purpose.
		case first == last:
			gaps = append(gaps, name+" is missing")
		default:
			gaps = append(gaps, fmt.Sprintf("%d shards are missing, from %s to %s", last-first+1, name, like.with(place, last)))
		}
	}

	// Without a count, a shard set may begin anywhere: llm.c's training shards follow its validation shard.
	if first, last := s.names[0], s.names[len(s.names)-1]; numbered >= 0 {
		lowest, count := int64(0), first.number(numbered+1)
		if last.number(numbered) == count {
			lowest = 1
		}
		report(first, numbered, lowest, first.number(numbered)-1)
		defer report(last, numbered, last.number(numbered)+1, lowest+count-1)
	}
	for i, name := range s.names[1:] {
		previous := s.names[i]
		for place, role := range s.roles {
			if previous.places[place] == name.places[place] {
				continue
			}
			if role == shardNumber {
				report(previous, place, previous.number(place)+1, name.number(place)-1)
			}
			break
		}
	}
	return gaps
}
