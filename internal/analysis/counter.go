package analysis

import (
	"math"

	"laltweb/internal/dataset"
)

// watched is the sign bit of a counter's cell. Counting an id loads its cell
// anyway, so watching for rare ids costs no second pass.
const watched = math.MinInt32

// A counter counts one worker's tokens, and notes where the watched ones are.
// All ids outside the vocabulary are watched.
type counter struct {
	// cells has 31 bits of count for each of the first ids.
	cells []int32
	// room is how many more tokens the cells are sure to hold.
	room int
	// rest has the wild ids, and whatever was moved out of the cells.
	rest      tally
	vocabSize int64
	sightings []int32
}

func newCounter(vocabSize int64, watch []int32) *counter {
	c := &counter{room: math.MaxInt32, vocabSize: vocabSize}
	c.reach(int32(min(max(vocabSize, 1), denseIDs) - 1))
	for _, id := range watch {
		c.reach(id)
		c.cells[id] = watched
	}
	return c
}

func (c *counter) outside(id int64) bool { return id < 0 || c.vocabSize > 0 && id >= c.vocabSize }

// reach grows the cells to hold a dense id.
func (c *counter) reach(id int32) {
	for next := int64(len(c.cells)); next <= int64(id); next++ {
		if c.cells = append(c.cells, 0); c.outside(next) {
			c.cells[next] = watched
		}
	}
}

// count counts a block, and returns the places in it of the watched ids, which
// may include places between samples. It overwrites those with 0 and takes them
// off the count afterwards, so that short samples do not break up the loop.
func (c *counter) count(b *dataset.Block) []int32 {
	if c.room < len(b.IDs) {
		c.spill(&c.rest)
	}
	c.room -= len(b.IDs)
	var end, gaps int32
	for i, start := range b.Starts {
		for ; end < start; end++ {
			b.IDs[end] = 0
			gaps++
		}
		end = b.Ends[i]
	}
	c.sightings = c.sightings[:0]
	for i := 0; i < len(b.IDs); {
		i += countUnwatched(c.cells, b.IDs[i:])
		for stop := min(i+4, len(b.IDs)); i < stop; i++ {
			id := int64(b.IDs[i])
			if id < 0 { // Only these can be stand-ins, and the exact ids still have what lay between samples.
				id = b.Exact(i)
			}
			if c.countOne(id) {
				c.sightings = append(c.sightings, int32(i))
			}
		}
	}
	c.cells[0] -= gaps
	return c.sightings
}

// countUnwatched counts ids four at a time, and returns how many. It stops short
// of any that is watched or has no cell. Spreading the counts over several tables,
// so that a common id does not wait for its own last store, costs as much in cache as it saves.
//
//go:noinline
func countUnwatched(cells, ids []int32) (i int) {
	for size := uint(len(cells)); i+4 <= len(ids); i += 4 {
		four := ids[i : i+4 : i+4]
		a, b, c, d := uint(uint32(four[0])), uint(uint32(four[1])), uint(uint32(four[2])), uint(uint32(four[3]))
		if a >= size || b >= size || c >= size || d >= size || cells[a]|cells[b]|cells[c]|cells[d] < 0 {
			break
		}
		cells[a]++
		cells[b]++
		cells[c]++
		cells[d]++
	}
	return i
}

// countOne counts any id, and reports whether it is watched.
func (c *counter) countOne(id int64) bool {
	if !isDense(id) {
		c.rest.add(id, 1)
		return c.outside(id)
	}
	c.reach(int32(id))
	c.cells[id]++
	return c.cells[id] < 0
}

// sum returns the count so far of some ids.
func (c *counter) sum(ids []int32) (total int64) {
	for _, id := range ids {
		if total += c.rest.of(int64(id)); int(id) < len(c.cells) {
			total += int64(c.cells[id] &^ watched)
		}
	}
	return total
}

func (c *counter) spill(into *tally) {
	into.reach(len(c.cells))
	for id, cell := range c.cells {
		into.dense[id] += int64(cell &^ watched)
		c.cells[id] = cell & watched
	}
	c.room = math.MaxInt32
}

// drain moves all counts into a tally.
func (c *counter) drain(into *tally) {
	c.spill(into)
	into.merge(&c.rest)
	c.rest = tally{}
}
