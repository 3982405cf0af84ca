package discover

import (
	"fmt"
	"slices"
	"strconv"
)

// gaps describes each run of shards that the numbering calls for and the folder lacks.
func (s *series) gaps() (gaps []string) {
	folder := s.shards[0].Files[0].Folder()
	report := func(like fileName, place int, first, last int64) {
		switch name := like.with(place, first); {
		case first > last || folder.File(name) != nil: // A glob may leave shards out on purpose.
		case first == last:
			gaps = append(gaps, name+" is missing")
		default:
			gaps = append(gaps, fmt.Sprintf("%d shards are missing, from %s to %s", last-first+1, name, like.with(place, last)))
		}
	}

	// Without a count, a series may begin anywhere: llm.c's training shards follow its validation shard.
	first, last := s.names[0], s.names[len(s.names)-1]
	if place := slices.Index(s.roles, shardCount) - 1; place >= 0 {
		lowest, count := int64(0), first.number(place+1)
		if last.number(place) == count {
			lowest = 1
		}
		report(first, place, lowest, first.number(place)-1)
		defer report(last, place, last.number(place)+1, lowest+count-1)
	}
	for i, name := range s.names[1:] {
		previous := s.names[i]
		for place := range s.roles {
			if from, to := previous.number(place), name.number(place); from != to {
				report(previous, place, from+1, to-1)
				break
			}
		}
	}
	return gaps
}

func (n fileName) number(place int) int64 {
	number, _ := strconv.ParseInt(n.numbers[place], 10, 62)
	return number
}
