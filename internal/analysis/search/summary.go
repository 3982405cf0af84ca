package search

import (
	"encoding/binary"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// A stretch is a run of a shard's samples that holds some matches.
type stretch struct {
	dataset.Run
	matches int64
}

// A summary is what counting keeps of a part, or of a shard.
type summary struct {
	stretches        []stretch
	matches, samples int64
	followers        followerList
}

// merge adds the summary of the shard's next part. It borrows sum, which is empty before and after.
func (s *summary) merge(next summary, sum *followers) {
	s.stretches = append(s.stretches, next.stretches...)
	s.matches += next.matches
	s.samples += next.samples
	sum.merge(s.followers)
	sum.merge(next.followers)
	s.followers = sum.drain()
}

// A counter builds the summary of a part.
type counter struct {
	summary
	followers *followers
	// selected, unless nil, gets each sample that holds a match. The shard's first sample is its number base.
	selected *dataset.Selection
	base     int64
	// block is the first sample of the last block with a match, and blocks counts such blocks in the last stretch.
	block  int64
	blocks int
	// waiting counts the matches whose follower starts the next fragment.
	waiting int64
}

// addEndings counts the matches of a literal in one sample of a block, and their followers.
func (c *counter) addEndings(b *dataset.Block, sample int, endings []ending) {
	if c.waiting > 0 {
		c.followers.add(b.Exact(0), c.waiting)
		c.waiting = 0
	}
	var matches int64
	if n := len(endings) - 1; n >= 0 && endings[n].at == b.Ends[sample]-1 {
		if matches, endings = int64(endings[n].count), endings[:n]; b.Rest > 0 {
			c.waiting = matches
		}
	}
	c.add(b, sample, matches+c.followers.addAfter(b, endings))
}

// add counts matches in one sample of a block. A part's nth stretch takes in n
// blocks, so rare matches are found again at little cost, and frequent ones need few stretches.
func (c *counter) add(b *dataset.Block, sample int, matches int64) {
	if matches == 0 {
		return
	}
	number := b.First + int64(sample)
	if len(c.stretches) == 0 || b.First != c.block {
		if c.blocks == len(c.stretches) {
			c.stretches, c.blocks = append(c.stretches, stretch{Run: dataset.Run{First: number, End: number}}), 0
		}
		c.block = b.First
		c.blocks++
	}
	last := &c.stretches[len(c.stretches)-1]
	if number >= last.End {
		c.samples++
	}
	last.End = number + 1
	last.matches += matches
	c.matches += matches
	if c.selected != nil {
		c.selected.Add(c.base + number)
	}
}

// addToLastStretch counts more matches in samples of the current block that have some already.
func (c *counter) addToLastStretch(matches int64) {
	if matches > 0 {
		c.stretches[len(c.stretches)-1].matches += matches
		c.matches += matches
	}
}

// A storedSummary heads a cache entry. The other two sections are int64s: first,
// end and matches for each stretch, and id and count for each follower.
type storedSummary struct {
	Matches, Samples int64
	TooManySparse    bool
}

func (s summary) sections() [][]byte {
	head, _ := binary.Append(nil, binary.LittleEndian, storedSummary{s.matches, s.samples, s.followers.tooManySparse})
	var stretches, counts []int64
	for _, st := range s.stretches {
		stretches = append(stretches, st.First, st.End, st.matches)
	}
	for _, c := range s.followers.counts {
		counts = append(counts, c.ID, c.Count)
	}
	return [][]byte{head, tensor.Bytes(stretches), tensor.Bytes(counts)}
}

func loadSummary(sections [][]byte) (s summary, ok bool) {
	var head storedSummary
	if len(sections) != 3 {
		return s, false
	}
	if _, err := binary.Decode(sections[0], binary.LittleEndian, &head); err != nil {
		return s, false
	}
	s.matches, s.samples, s.followers.tooManySparse = head.Matches, head.Samples, head.TooManySparse
	for v := tensor.Cast[int64](sections[1]); len(v) >= 3; v = v[3:] {
		s.stretches = append(s.stretches, stretch{dataset.Run{First: v[0], End: v[1]}, v[2]})
	}
	for v := tensor.Cast[int64](sections[2]); len(v) >= 2; v = v[2:] {
		s.followers.counts = append(s.followers.counts, analysis.TokenCount{ID: v[0], Count: v[1]})
	}
	return s, true
}
