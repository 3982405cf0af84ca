package similar

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/bits"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

const (
	// maxSpans is the most that are kept of a document. A longer one keeps a
	// sample of at least half as many: those with the least hashes.
	maxSpans = 64 << 10
	// A read from a bucket has to be worth a round trip.
	localReadTokens  = headTokens
	remoteReadTokens = 1 << 20
)

// A document is the hashes of a sample's spans.
type document struct {
	number, length int64
	// spans has all hashes below cutoff, perhaps more than once.
	spans  []uint64
	cutoff uint64
}

func roomFor(length int64) int64 { return min(length+1, maxSpans) }

func (d *document) add(ids []int32) {
	for text := tensor.Bytes(ids); len(text) >= spanBytes; text = text[4:] {
		if len(d.spans) == maxSpans {
			slices.Sort(d.spans)
			if d.spans = slices.Compact(d.spans); len(d.spans) > maxSpans/2 {
				d.spans, d.cutoff = d.spans[:maxSpans/2], d.spans[maxSpans/2]
			}
		}
		if hash := hashSpan((*[spanBytes]byte)(text)); hash < d.cutoff {
			d.spans = append(d.spans, hash)
		}
	}
}

// A loader reads batches of documents. Their spans last until its next load.
type loader struct {
	data       *dataset.Dataset
	readTokens int64
	memory     []uint64
	workers    []loadWorker
}

type loadWorker struct {
	reader  dataset.Reader
	spans   spanner
	samples []dataset.Sample
	ids     []int32
}

func newLoader(d *dataset.Dataset) loader {
	l := loader{data: d, readTokens: localReadTokens, workers: make([]loadWorker, pool.Workers())}
	if slices.ContainsFunc(d.Shards, (*dataset.Shard).Remote) {
		l.readTokens = remoteReadTokens
	}
	for i := range l.workers {
		l.workers[i].spans.template = d.Chat
	}
	return l
}

func (l *loader) load(ctx context.Context, byNumber map[int64]*document) error {
	documents := slices.SortedFunc(maps.Values(byNumber), func(a, b *document) int { return cmp.Compare(a.number, b.number) })
	var room, tokens int64
	var reads [][]*document
	for i, d := range documents {
		if room, tokens = room+roomFor(d.length), tokens+d.length+1; i == 0 || tokens > l.readTokens {
			reads, tokens = append(reads, documents[i:i]), d.length
		}
		reads[len(reads)-1] = append(reads[len(reads)-1], d)
	}
	l.memory = tensor.Resize(l.memory, int(room))
	rest := l.memory
	for _, d := range documents {
		d.spans, d.cutoff, rest = rest[:0:roomFor(d.length)], math.MaxUint64, rest[roomFor(d.length):]
	}
	return pool.Parallel(ctx, len(reads), func(worker, i int) error {
		// Only a document that is read alone has more than one piece.
		for start := int64(0); start == 0 || start < reads[i][0].length; start += l.readTokens {
			if err := cmp.Or(ctx.Err(), l.workers[worker].read(l.data, reads[i], start, l.readTokens)); err != nil {
				return err
			}
		}
		return nil
	})
}

// read adds a piece of each of some documents to its spans.
func (w *loadWorker) read(data *dataset.Dataset, documents []*document, start, maxLen int64) error {
	w.samples = w.samples[:0]
	for _, d := range documents {
		w.samples = append(w.samples, data.Find(d.number, start, maxLen))
	}
	if err := cmp.Or(w.reader.Read(w.samples, dataset.Extras{}), w.reader.Check()); err != nil {
		return err
	}
	for i, d := range documents {
		sample := &w.samples[i]
		w.ids = tensor.Resize(w.ids, len(sample.Tokens))
		for k, id := range sample.Tokens {
			w.ids[k] = dataset.Surrogate32(id)
		}
		d.add(w.spans.next(w.ids, start == 0, !sample.Truncated()))
	}
	return nil
}

// A jaccardTable is a hash set of two documents' spans. A slot's lowest two bits say which documents have its span.
type jaccardTable []uint64

// similarity returns the spans that two documents share, over those that either has.
func (t *jaccardTable) similarity(a, b *document) float64 {
	if slices.Equal(a.spans, b.spans) {
		return 1
	}
	*t = tensor.Zeros(*t, 2<<bits.Len(uint(len(a.spans)+len(b.spans))))
	cutoff := min(a.cutoff, b.cutoff)
	inA, _ := t.insert(a.spans, cutoff, 1)
	onlyInB, inBoth := t.insert(b.spans, cutoff, 2)
	return float64(inBoth) / float64(inA+onlyInB)
}

// insert marks a document's spans, and counts those that are new and those that only the other document had.
func (t jaccardTable) insert(spans []uint64, cutoff, mark uint64) (added, shared int) {
	for _, hash := range spans {
		if hash >= cutoff {
			continue
		}
		i := int(hash>>24) & (len(t) - 1)
		for t[i] != 0 && t[i]>>2 != hash>>2 {
			i = (i + 1) & (len(t) - 1)
		}
		if t[i] == 0 {
			added++
		} else if t[i]&mark == 0 {
			shared++
		}
		t[i] |= hash&^3 | mark
	}
	return added, shared
}
