// Package analysis answers questions about a whole dataset: how often each
// token occurs, which samples are equal, what is wrong with it, and what it
// shares with another.
//
// One scan of a shard yields its token counts, the samples that each rule marks
// and a hash of every sample. None of these depends on the other shards, so they
// are cached by shard and any machine may make them. [Analyzer.Survey] merges
// the counts and marks, [Analyzer.Duplicates] matches the hashes, and
// [Evidence.Findings] judges both.
package analysis

import (
	"bytes"
	"encoding/gob"
	"math"

	"golang.org/x/sync/semaphore"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// keyPrefix starts every cache key. A change to a rule or an encoding needs a new version of [storage.Cache].
const keyPrefix = "analysis "

// An Analyzer runs analyses, from any number of goroutines.
type Analyzer struct {
	cache *storage.Cache
	// memory is the budget in bytes, which concurrent analyses draw from spare.
	memory int64
	spare  *semaphore.Weighted
	// blockTokens lets tests force fragments.
	blockTokens int64
}

// New returns an analyzer whose tables of hashes take at most memory bytes
// together. The cache may be nil.
func New(cache *storage.Cache, memory int64) *Analyzer {
	memory = max(memory, 1)
	return &Analyzer{cache: cache, memory: memory, spare: semaphore.NewWeighted(memory)}
}

// A placedPart is a part, and the number in its dataset of the shard that it belongs to.
type placedPart struct {
	dataset.Part
	shard int
}

// appendParts adds the parts of one of d's shards.
func appendParts(parts []placedPart, d *dataset.Dataset, shard int) []placedPart {
	for _, part := range d.Shards[shard].Parts() {
		parts = append(parts, placedPart{part, shard})
	}
	return parts
}

func allParts(d *dataset.Dataset) (parts []placedPart) {
	for shard := range d.Shards {
		parts = appendParts(parts, d, shard)
	}
	return parts
}

// absent stands for a special token that is not known. Unlike [vocab.None], no block holds it.
const absent = math.MinInt64

// specials are the ids that frame a sample's content.
type specials struct{ bos, eos, pad int64 }

func specialsOf(t dataset.Tokenization) specials {
	known := func(id int64) int64 {
		if id == vocab.None {
			return absent
		}
		return id
	}
	return specials{bos: known(t.BOS), eos: known(t.EOS), pad: known(t.Pad)}
}

func (s *specials) isSpecial(id int32) bool {
	return int64(id) == s.bos || int64(id) == s.eos || int64(id) == s.pad
}

// store caches a value of this package's, whose fields gob can always encode.
func (a *Analyzer) store(key string, value any) {
	var encoded bytes.Buffer
	if a.cache != nil && gob.NewEncoder(&encoded).Encode(value) == nil {
		a.cache.Put(key, encoded.Bytes())
	}
}

func (a *Analyzer) load(key string, value any) bool {
	sections, ok := a.cache.Get(key)
	return ok && len(sections) == 1 && gob.NewDecoder(bytes.NewReader(sections[0])).Decode(value) == nil
}
