package format

import (
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// grew reports whether one of the shard's files has been appended to since it was listed.
func grew(shard *dataset.Shard) bool { return slices.ContainsFunc(shard.Files, (*storage.File).Grew) }

// noteGrowth says how much of a growing shard was read. Its writer may be in the
// middle of a record, or have yet to count it in a header, so neither is damage.
func noteGrowth(shard *dataset.Shard) {
	shard.Problem = ""
	shard.Faults = slices.DeleteFunc(shard.Faults, func(f dataset.Fault) bool { return f.Code == "trailing_bytes" })
	shard.Assumed = append(shard.Assumed, fmt.Sprintf(
		"%s is being appended to: the %d whole samples in its first %d bytes were read", shard.Path, shard.Samples().Len(), shard.Bytes()))
}
