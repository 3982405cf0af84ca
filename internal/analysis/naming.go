package analysis

import (
	"slices"
	"strconv"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// A Naming says how to show a dataset's ids.
type Naming struct {
	// Vocabulary may be nil.
	Vocabulary *vocab.Vocabulary
	// Unsigned says that a negative id stands for one of 2^63 or more.
	Unsigned bool
}

// NamingOf returns a dataset's naming.
func NamingOf(d *dataset.Dataset) Naming {
	return Naming{d.Vocabulary, slices.ContainsFunc(d.Shards, func(s *dataset.Shard) bool { return s.DType == tensor.Uint64 })}
}

// Digits returns an id in decimal.
func (n Naming) Digits(id int64) string {
	if n.Unsigned {
		return strconv.FormatUint(uint64(id), 10)
	}
	return strconv.FormatInt(id, 10)
}

// Piece returns how the vocabulary spells an id, if it does.
func (n Naming) Piece(id int64) (piece string, ok bool) {
	if v := n.Vocabulary; v != nil && v.Kind(id) != vocab.Outside && v.Kind(id) != vocab.Unused {
		return v.Piece(id), true
	}
	return "", false
}
