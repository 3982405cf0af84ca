package counts

import (
	"math"

	"laltweb/internal/dataset"
)

// watched is the sign bit of a counter's cell. Counting an id loads its cell
// anyway, so watching for rare ids costs no second pass.
const watched = math.MinInt32

// A Counter counts one worker's tokens, and notes where the watched ones are.
// All ids outside the vocabulary are watched.
type Counter struct {
	// cells has 31 bits of count for each of the first ids.
	cells []int32
	// room is how many more tokens the cells are sure to hold.
	room int
	// rest has the ids that are not dense, and whatever was moved out of the cells.
	rest      Tally
	vocabSize int64
	sightings []int32
}

// NewCounter returns a counter for a vocabulary of some size, which is 0 if it is not known.
func NewCounter(vocabSize int64) *Counter {
	return &Counter{cells: make([]int32, min(max(vocabSize, 1), DenseIDs)), room: math.MaxInt32, vocabSize: vocabSize}
}

// Watch makes [Counter.Count] note where some dense ids are.
func (c *Counter) Watch(ids []int32) {
	for _, id := range ids {
		c.reach(id)
		c.cells[id] |= watched
	}
}

// Watches reports whether [Counter.Count] notes where an id is.
func (c *Counter) Watches(id int64) bool {
	return c.Outside(id) || id < int64(len(c.cells)) && c.cells[id] < 0
}

// Outside reports whether an id is outside the vocabulary.
func (c *Counter) Outside(id int64) bool { return id < 0 || c.vocabSize > 0 && id >= c.vocabSize }

// reach grows the cells to hold a dense id.
func (c *Counter) reach(id int32) {
	for next := int64(len(c.cells)); next <= int64(id); next++ {
		if c.cells = append(c.cells, 0); c.Outside(next) {
			c.cells[next] = watched
		}
	}
}

// Count counts a block, and returns the places in it of the watched ids, which
// may include places between samples. It overwrites those with 0 and takes them
// off the count afterwards, so that short samples do not break up the loop.
func (c *Counter) Count(b *dataset.Block) []int32 {
	if c.room < len(b.IDs) {
		c.spill()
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
			if id < 0 { // Only these can be surrogates, and the exact ids still have what lay between samples.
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
func (c *Counter) countOne(id int64) bool {
	if !IsDense(id) {
		c.rest.open().Add(id, 1)
		return c.Outside(id)
	}
	c.reach(int32(id))
	c.cells[id]++
	return c.cells[id] < 0
}

// Sum returns the count so far of some ids.
func (c *Counter) Sum(ids []int32) (total int64) {
	for _, id := range ids {
		if total += c.rest.counts.Of(int64(id)); int(id) < len(c.cells) {
			total += int64(c.cells[id] &^ watched)
		}
	}
	return total
}

// spill empties the cells into rest.
func (c *Counter) spill() {
	into := c.rest.open()
	into.Reach(len(c.cells))
	for id, cell := range c.cells {
		into.Dense[id] += int64(cell &^ watched)
		c.cells[id] = cell & watched
	}
	c.room = math.MaxInt32
}

// Drain returns the counts so far, and starts again from none.
func (c *Counter) Drain() *Tally {
	c.spill()
	drained := c.rest
	c.rest = Tally{}
	return &drained
}
