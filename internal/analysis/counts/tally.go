package counts

import (
	"errors"

	"laltweb/internal/dataset"
)

const (
	// DenseIDs is how many ids are counted in arrays. It is several times the largest vocabulary in use.
	DenseIDs = 1 << 20
	// maxWildIDs is how many other ids are told apart. Bytes that are not tokens hold billions.
	maxWildIDs = 1 << 20
)

// IsDense reports whether an id is one that some vocabulary could have.
func IsDense(id int64) bool { return uint64(id) < DenseIDs }

// A Tally is the token counts of some samples, in a form that merges and can
// be cached. The zero value is empty.
type Tally struct {
	counts dataset.Tally
	// packed has the counts that came from the cache. They are unpacked only into another tally.
	packed []byte
}

// open returns the counts, ready to be added to.
func (t *Tally) open() *dataset.Tally {
	t.counts.DenseLimit, t.counts.SparseLimit = DenseIDs, maxWildIDs
	if t.packed != nil {
		t.counts.AddPacked(t.packed)
		t.packed = nil
	}
	return &t.counts
}

// Merge adds another tally's counts.
func (t *Tally) Merge(other *Tally) {
	t.open().Merge(&other.counts)
	t.counts.AddPacked(other.packed)
}

// GobEncode returns a byte that says whether the tally overflowed, and then the packed counts.
func (t *Tally) GobEncode() ([]byte, error) {
	var overflowed byte
	if t.counts.Overflowed {
		overflowed = 1
	}
	return append([]byte{overflowed}, t.open().Pack()...), nil
}

// GobDecode is the inverse of [Tally.GobEncode].
func (t *Tally) GobDecode(data []byte) error {
	if len(data) == 0 {
		return errors.New("a tally has no bytes")
	}
	t.counts.Overflowed, t.packed = data[0] == 1, append([]byte(nil), data[1:]...)
	return nil
}
