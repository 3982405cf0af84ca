package similar

import (
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

const (
	maxBatchBytes = 256 << 20
	// documentBytes and pairBytes are what each takes in a batch, besides the spans.
	documentBytes = 128
	pairBytes     = 64

	// A wave of pairs is compared in parallel, a task's worth at a time.
	wavePairs = 4096
	taskPairs = 64
)

type pair struct{ a, b int64 }

// A verifier links the candidate pairs that are similar enough. It gathers them
// into batches, so that their documents are read once and in file order. The
// outcome is that of taking the pairs one by one.
type verifier struct {
	data      *dataset.Dataset
	threshold float64
	forest    forest
	loader    loader
	tables    []jaccardTable

	pairs  []pair
	queued map[pair]struct{}
	// documents has those of the pairs. Their spans are nil until the batch is loaded.
	documents       map[int64]*document
	bytes, maxBytes int64
}

func newVerifier(d *dataset.Dataset, threshold float64, nodes forest, maxBytes int64) *verifier {
	return &verifier{
		data: d, threshold: threshold, forest: nodes, loader: newLoader(d), tables: make([]jaccardTable, pool.Workers()),
		queued: map[pair]struct{}{}, documents: map[int64]*document{}, maxBytes: maxBytes,
	}
}

func (v *verifier) add(ctx context.Context, p pair) error {
	if v.forest.root(p.a) == v.forest.root(p.b) {
		return nil
	} else if _, known := v.queued[p]; known {
		return nil
	}
	v.pairs, v.queued[p], v.bytes = append(v.pairs, p), struct{}{}, v.bytes+pairBytes
	for _, number := range [...]int64{p.a, p.b} {
		if v.documents[number] == nil {
			_, length := v.data.Span(number)
			v.documents[number] = &document{number: number, length: length}
			v.bytes += documentBytes + 8*roomFor(length)
		}
	}
	if v.bytes < v.maxBytes {
		return nil
	}
	return v.flush(ctx)
}

// A trial is a pair under comparison.
type trial struct {
	a, b *document
	// groups are the two roots, as far as its task knows. Nothing is learnt if they are equal.
	groups     pair
	similarity float64
}

// flush settles the pairs that are queued.
func (v *verifier) flush(ctx context.Context) error {
	if err := v.loader.load(ctx, v.documents); err != nil {
		return err
	}
	var trials []trial
	for wave := range slices.Chunk(v.pairs, wavePairs) {
		trials = trials[:0]
		for _, p := range wave {
			if groups := (pair{v.forest.root(p.a), v.forest.root(p.b)}); groups.a != groups.b {
				trials = append(trials, trial{a: v.documents[p.a], b: v.documents[p.b], groups: groups})
			}
		}
		err := pool.Parallel(ctx, (len(trials)+taskPairs-1)/taskPairs, func(worker, i int) error {
			v.compare(trials[i*taskPairs:min((i+1)*taskPairs, len(trials))], &v.tables[worker])
			return nil
		})
		if err != nil {
			return err
		}
		for _, t := range trials {
			if t.similarity >= v.threshold {
				v.forest.link(t.a.number, t.b.number, t.similarity)
			}
		}
	}
	clear(v.queued)
	clear(v.documents)
	v.pairs, v.bytes = v.pairs[:0], 0
	return nil
}

// compare sets the similarity of each trial whose documents no earlier trial has linked.
func (v *verifier) compare(trials []trial, table *jaccardTable) {
	for i := range trials {
		t := &trials[i]
		if t.groups.a == t.groups.b {
			continue
		}
		if t.similarity = table.similarity(t.a, t.b); t.similarity < v.threshold {
			continue
		}
		for k := i + 1; k < len(trials); k++ {
			later := &trials[k].groups
			if later.a == t.groups.b {
				later.a = t.groups.a
			}
			if later.b == t.groups.b {
				later.b = t.groups.a
			}
		}
	}
}
