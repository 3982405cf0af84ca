package catalog

import "time"

// These serve the tests that ask questions, which are outside the package because query imports it.
var (
	OptionsFor   = optionsFor
	MustOpen     = mustOpen
	MustWait     = mustWait
	WriteLALT    = writeLALT
	ShardsByName = shardsByName
)

// PollLater does what the watcher would once the pause before a retry is over.
func PollLater(c *Catalog) {
	for _, e := range c.Entries() {
		e.finishedAt = time.Time{}
	}
	for _, f := range c.TensorFiles() {
		f.probedAt = time.Time{}
	}
	c.loadedAt = time.Time{}
	c.refresh(true)
}
