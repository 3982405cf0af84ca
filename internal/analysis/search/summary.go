package search

import (
	"encoding/binary"
	"slices"
	"sync"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// maxStretches is the most stretches kept for a part. The last takes in all that remains.
const maxStretches = 16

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

// A counter is the visitor that summarises a part.
type counter struct {
	summary
	followers *followers
	// enough is the number of matches at which to stop.
	enough int64
	// block is the first sample of the block in which the last stretch began.
	block int64
	// waiting counts the matches whose follower starts the next fragment.
	waiting int64
}

func (c *counter) visit(b *dataset.Block, sample int, endings []ending) bool {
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
	matches += c.followers.addAfter(b, endings)
	if matches > 0 {
		c.record(b.First, b.First+int64(sample), matches)
	}
	return c.matches < c.enough
}

// record starts a stretch with each block, so that rare matches are found again at little cost.
func (c *counter) record(block, sample, matches int64) {
	if n := len(c.stretches); n == 0 || block != c.block && n < maxStretches {
		c.stretches, c.block = append(c.stretches, stretch{Run: dataset.Run{First: sample, End: sample}}), block
	}
	last := &c.stretches[len(c.stretches)-1]
	if sample >= last.End {
		c.samples++
	}
	last.End = sample + 1
	last.matches += matches
	c.matches += matches
}

// A merger joins the summaries of a shard's parts, which arrive in any order.
type merger struct {
	shard int

	mu        sync.Mutex
	remaining int
	stretches [][]stretch
	whole     summary
	followers *followers
}

// add returns the shard's summary once it has every part's.
func (m *merger) add(s *Search, number int, part summary) (whole summary, done bool) {
	if len(m.stretches) == 1 {
		return part, true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.followers == nil {
		m.followers = s.newFollowers()
	}
	m.followers.merge(part.followers)
	m.stretches[number] = part.stretches
	m.whole.matches += part.matches
	m.whole.samples += part.samples
	if m.remaining--; m.remaining > 0 {
		return summary{}, false
	}
	whole = m.whole
	whole.stretches, whole.followers = slices.Concat(m.stretches...), m.followers.drain()
	m.followers = nil
	return whole, true
}

// A storedSummary heads a cache entry. The other two sections are int64s: first,
// end and matches for each stretch, and id and count for each follower.
type storedSummary struct {
	Matches, Samples int64
	TooManyStrays    bool
}

func (s *summary) sections() [][]byte {
	head, _ := binary.Append(nil, binary.LittleEndian, storedSummary{s.matches, s.samples, s.followers.tooManyStrays})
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
	s.matches, s.samples, s.followers.tooManyStrays = head.Matches, head.Samples, head.TooManyStrays
	for v := tensor.Cast[int64](sections[1]); len(v) >= 3; v = v[3:] {
		s.stretches = append(s.stretches, stretch{dataset.Run{First: v[0], End: v[1]}, v[2]})
	}
	for v := tensor.Cast[int64](sections[2]); len(v) >= 2; v = v[2:] {
		s.followers.counts = append(s.followers.counts, analysis.TokenCount{ID: v[0], Count: v[1]})
	}
	return s, true
}
