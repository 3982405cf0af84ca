// Package headerless reads files that hold nothing but token ids, such as
// nanoGPT's train.bin. Nothing marks such a file, so its probe goes last.
package headerless

import (
	"fmt"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/format/flat"
	"laltweb/internal/format/foreign"
	"laltweb/internal/storage"
)

// Probe takes any .bin that is not known to be something else, and a file of
// any name if the user named it.
func Probe(c *format.Candidate) (*format.Header, error) {
	if c.Ext() != ".bin" && !c.Named {
		return nil, nil
	}
	if err := foreign.Weights(c.Head); err != nil {
		return nil, err
	}
	// A file that the user named fails later on these grounds, unless --dtype insists.
	if !c.Named && flat.LooksLikeWeights(c.Head) {
		return nil, format.NotData("a file of model weights")
	}
	stream := &flat.Stream{File: c.File, Problem: lostIndex(c)}
	return &format.Header{Format: "headerless", Files: []*storage.File{c.File}, Reader: stream}, nil
}

// lostIndex is the problem of a file that was written to have an index, which
// Megatron creates last. Its tokens can still be browsed, but no one should
// take the cuts for the real boundaries.
func lostIndex(c *format.Candidate) string {
	const effect = ", so the samples' true boundaries are lost; preprocessing or a copy was probably interrupted"
	switch stem, idx := strings.ToLower(c.Stem()), c.Sibling(".idx"); {
	case idx != nil:
		return fmt.Sprintf("%s, of %d bytes, is not an index that laltweb knows", idx.Name(), idx.Size()) + effect
	case strings.HasSuffix(stem, "_document") || strings.HasSuffix(stem, "_sentence"):
		return c.Stem() + ".idx is missing" + effect
	}
	return ""
}
