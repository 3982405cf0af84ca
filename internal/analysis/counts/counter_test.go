package counts

import (
	"math"
	"testing"

	"laltweb/internal/dataset"
)

// Package checks tests the counts against a naive version, along with the pass that makes them.

func TestCellsAreEmptiedBeforeTheyOverflow(t *testing.T) {
	c := NewCounter(4)
	c.cells[3], c.room = math.MaxInt32-1, 1
	c.Count(&dataset.Block{IDs: []int32{3, 3}, Starts: []int32{0}, Ends: []int32{2}})
	if got := c.Drain().counts.Of(3); got != math.MaxInt32+1 {
		t.Errorf("got %d", got)
	}
}
