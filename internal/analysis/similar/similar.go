// Package similar groups near-duplicates: documents whose sets of 5-token spans
// have a high Jaccard similarity.
//
// One scan gives each document a MinHash sketch, cut into bands, and a key for
// each band. Documents that share a key are candidates. Each candidate pair is
// read again and compared exactly, so chance can miss a pair but never make one.
package similar

import (
	"context"
	"fmt"
	"runtime"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/scan"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// MinSimilarity is the lowest threshold. Below it, unrelated texts match.
const MinSimilarity = 0.1

// Resources are what a run may use.
type Resources struct {
	// Cache may be nil.
	Cache  *storage.Cache
	Memory *budget.Account
	// ScratchDir takes the arrays that do not fit in memory.
	ScratchDir string

	// blockTokens lets tests force fragments.
	blockTokens int64
}

// An array is words of memory: on the heap, or if there are too many, mapped from a scratch file.
type array struct {
	words     []uint64
	heapBytes int64
	free      func()
}

func (r Resources) newArray(words, maxHeapBytes int64) (array, error) {
	if 8*words <= maxHeapBytes {
		return array{tensor.Allocate[uint64](words), 8 * words, func() {}}, nil
	}
	memory, free, err := storage.Spill(r.ScratchDir, 8*words, 0)
	return array{words: tensor.Cast[uint64](memory), free: free}, err
}

// A plan divides a run's memory, in bytes.
type plan struct {
	keys, forest, batch int64
	// Each worker has a counting filter, and a list of the documents that pass it.
	filter, collisions int64
}

func planFor(d *dataset.Dataset, b banding, limit int64) plan {
	const least = 1 << 10
	share := func(needed, part int64) int64 { return max(min(needed, limit/part), least) }
	n, workers := d.Len(), int64(pool.Workers())
	return plan{
		keys: share(8*n*int64(b.keysEach()), 4), forest: share(8*n, 8), batch: share(min(8*d.Tokens()+documentBytes*n, maxBatchBytes), 8),
		filter: share(filterBytesPerKey*n, 8*workers), collisions: share(16*n, 8*workers),
	}
}

func (p plan) total() int64 {
	return p.keys + p.forest + p.batch + int64(pool.Workers())*(p.filter+p.collisions)
}

// Sketch leaves in the cache all that [Find] needs of the scan.
func Sketch(ctx context.Context, r Resources, d *dataset.Dataset, threshold float64, progress *dataset.Progress) error {
	return r.sketching(d, bandingFor(threshold), progress).ByPart(ctx, scan.Parts(d), func(*scan.Task, []uint64) error { return nil })
}

// sketching returns the analysis whose result is a part's keys, band after band.
func (r Resources) sketching(d *dataset.Dataset, b banding, progress *dataset.Progress) scan.Analysis[[]uint64] {
	key := fmt.Sprint("similar ", b)
	if d.Chat != nil {
		key += fmt.Sprint(" ", d.Chat.Key(), " ", d.Vocabulary.Identity())
	}
	return scan.Analysis[[]uint64]{
		Options: scan.Options{Progress: progress, BlockTokens: r.blockTokens},
		Store: scan.Store[[]uint64]{
			Cache: r.Cache, Key: key,
			Encode: func(keys []uint64) [][]byte { return [][]byte{tensor.Bytes(keys)} },
			Decode: func(sections [][]byte) ([]uint64, bool) { return tensor.Cast[uint64](sections[0]), true },
		},
		NewVisitor: func() scan.Visitor[[]uint64] { return (&sketcher{banding: b, spans: spanner{template: d.Chat}}).visit },
	}
}

// Find groups the samples of d that are linked by a similarity of threshold or more.
func Find(ctx context.Context, r Resources, d *dataset.Dataset, threshold float64, progress *dataset.Progress) (_ *Groups, err error) {
	b := bandingFor(threshold)
	memory := planFor(d, b, r.Memory.Limit())
	release, err := r.Memory.Reserve(ctx, memory.total())
	if err != nil {
		return nil, err
	}
	defer release()

	keys, err := r.newArray(d.Len()*int64(b.keysEach()), memory.keys)
	if err != nil {
		return nil, err
	}
	defer keys.free()
	bands := make([][]uint64, b.keysEach())
	for i := range bands {
		bands[i] = keys.words[int64(i)*d.Len():][:d.Len()]
	}
	// The grouping is taken to last half as long as the scan.
	perBand := d.Tokens() / 2 / int64(b.keysEach())
	progress.Expect(perBand * int64(b.keysEach()))
	err = r.sketching(d, b, progress).ByPart(ctx, scan.Parts(d), func(task *scan.Task, keys []uint64) error {
		n := int(task.End - task.First)
		for i, band := range bands {
			copy(band[task.Base+task.First:], keys[i*n:][:n])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	nodes, err := r.newArray(d.Len(), memory.forest)
	if err != nil {
		return nil, err
	}
	v := newVerifier(d, threshold, nodes.words, memory.batch)
	if err = r.linkBands(ctx, bands, memory, v, func() { progress.Advance(perBand) }); err == nil {
		err = v.flush(ctx)
	}
	if err != nil {
		nodes.free()
		return nil, err
	}
	groups := newGroups(nodes)
	runtime.AddCleanup(groups, func(free func()) { free() }, nodes.free)
	return groups, nil
}
