package scan

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"

	"github.com/zeebo/xxh3"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// A Store keeps one analysis's results in the cache. The zero value keeps nothing.
type Store[R any] struct {
	Cache *storage.Cache
	// Key names the analysis, and all that a result depends on besides its shard.
	Key string
	// MinTokens leaves out of the cache the shards that are scanned as fast as an entry is written.
	MinTokens int64
	// Buffer, unless nil, is reused for each entry that is read. A result that borrows its sections lasts until the next read.
	Buffer *[]byte
	// Encode and Decode turn a result into the sections of a cache entry, and
	// back. Without them, encoding/gob stores the result's exported fields.
	Encode func(R) [][]byte
	Decode func(sections [][]byte) (result R, ok bool)
}

// GetShard returns the result for a whole shard, if the cache has it.
func (s Store[R]) GetShard(shard *dataset.Shard) (R, bool) { return s.get(shard, "all") }

// PutShard caches the result for a whole shard.
func (s Store[R]) PutShard(shard *dataset.Shard, result R) { s.put(shard, "all", result) }

// GetPart returns the result for a part, if the cache has it.
func (s Store[R]) GetPart(part dataset.Part) (R, bool) { return s.get(part.Shard, extent(part)) }

// PutPart caches the result for a part.
func (s Store[R]) PutPart(part dataset.Part, result R) { s.put(part.Shard, extent(part), result) }

// GetDataset returns a result that depends on all of a dataset's shards, if the cache has it.
func (s Store[R]) GetDataset(d *dataset.Dataset) (result R, ok bool) {
	if len(d.Shards) == 0 {
		return result, false
	}
	return s.get(allFiles(d), digest(d))
}

// PutDataset caches a result that depends on all of a dataset's shards. It
// replaces the result for the dataset's earlier versions that had the same files.
func (s Store[R]) PutDataset(d *dataset.Dataset, result R) {
	if len(d.Shards) > 0 {
		s.put(allFiles(d), digest(d), result)
	}
}

// allFiles returns a shard that stands for the dataset in the cache: it has every shard's files.
func allFiles(d *dataset.Dataset) *dataset.Shard {
	whole := &dataset.Shard{Layout: &dataset.Layout{Index: d.Index}}
	for _, shard := range d.Shards {
		whole.Files = append(whole.Files, shard.Files...)
	}
	return whole
}

func digest(d *dataset.Dataset) string {
	shards := xxh3.New()
	for _, shard := range d.Shards {
		_, _ = fmt.Fprintf(shards, "%q %d\n", shard.Key, shard.Samples().Len())
	}
	return fmt.Sprintf("%x", shards.Sum128().Bytes())
}

func extent(part dataset.Part) string { return fmt.Sprintf("%d..%d", part.First, part.End) }

func (s Store[R]) keeps(shard *dataset.Shard) bool {
	return s.Cache != nil && shard.Samples().Tokens() >= s.MinTokens
}

func (s Store[R]) key(shard *dataset.Shard, extent string) string {
	return fmt.Sprintf("scan %q %s %s", s.Key, extent, shard.Key)
}

func (s Store[R]) get(shard *dataset.Shard, extent string) (result R, ok bool) {
	if !s.keeps(shard) {
		return result, false
	}
	sections, ok := s.Cache.For(shard.Files).GetInto(s.key(shard, extent), cmp.Or(s.Buffer, new([]byte)))
	switch {
	case !ok:
		return result, false
	case s.Decode != nil:
		return s.Decode(sections)
	}
	ok = len(sections) == 1 && gob.NewDecoder(bytes.NewReader(sections[0])).Decode(&result) == nil
	return result, ok
}

func (s Store[R]) put(shard *dataset.Shard, extent string, result R) {
	if !s.keeps(shard) {
		return
	}
	if s.Encode != nil {
		s.Cache.For(shard.Files).Put(s.key(shard, extent), s.Encode(result)...)
		return
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(&result); err != nil {
		panic(fmt.Sprintf("a %T cannot be cached: %v", result, err)) // The type is at fault, not the data.
	}
	s.Cache.For(shard.Files).Put(s.key(shard, extent), encoded.Bytes())
}
