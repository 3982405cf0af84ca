package export

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

// maxOverread is how many tokens a scan may read for each that is wanted, before look-ups are faster.
const maxOverread = 4

// A pieceReader is the memory in which a piece is read and encoded. Only the
// pool's tasks hold one, so their number does not grow with that of the exports.
type pieceReader struct {
	scanner dataset.Scanner
	reader  dataset.Reader
	json    Encoder
	samples []dataset.Sample
	ids     []int64
	bounds  []int64
	encoded []byte
}

var pieceReaders = sync.Pool{New: func() any { return new(pieceReader) }}

// sampleParts are what a writer wants of each sample besides its ids.
type sampleParts struct {
	dataset.Extras
	// found asks for all that [dataset.Dataset.Find] fills in, such as the sample's offset.
	found bool
}

// each calls visit with the piece's samples, in order. A nil result also means that their files are unchanged.
func (r *pieceReader) each(ctx context.Context, d *dataset.Dataset, p *piece, wanted sampleParts, visit func(*dataset.Sample)) error {
	if run, dense := p.denseRun(); dense && wanted == (sampleParts{}) {
		sample := dataset.Sample{Shard: p.shard}
		return r.scan(ctx, p, run, func(b *dataset.Block, indices []int64) {
			ids, first := r.exactIDs(b), p.base+b.First
			for _, index := range indices {
				sample.Index, sample.Local, sample.Tokens = index, index-p.base, ids[b.Starts[index-first]:b.Ends[index-first]]
				sample.Length = int64(len(sample.Tokens))
				visit(&sample)
			}
		})
	}
	r.samples = r.samples[:0]
	for _, index := range p.indices {
		r.samples = append(r.samples, d.Find(index, 0, math.MaxInt64))
	}
	if err := cmp.Or(r.reader.Read(r.samples, wanted.Extras), r.reader.Check()); err != nil {
		return err
	}
	for i := range r.samples {
		visit(&r.samples[i])
	}
	return nil
}

// scan reads a run straight through, which spares short samples a look-up each. Visit gets each block with the piece's samples in it.
func (r *pieceReader) scan(ctx context.Context, p *piece, run dataset.Run, visit func(b *dataset.Block, indices []int64)) error {
	r.scanner.BlockTokens = p.maxTokens // No sample of the piece comes in fragments.
	left := p.indices
	return r.scanner.Scan(ctx, dataset.Part{Shard: p.shard, Run: run}, func(b *dataset.Block) error {
		if n, _ := slices.BinarySearch(left, p.base+b.First+int64(b.Len())); n > 0 {
			visit(b, left[:n])
			left = left[n:]
		}
		return nil
	})
}

// exactIDs returns a block's ids as they are stored.
func (r *pieceReader) exactIDs(b *dataset.Block) []int64 {
	r.ids = tensor.Resize(r.ids, len(b.IDs))
	kernel.Convert(r.ids, b.IDs)
	for i := 0; b.Wide() && i < len(r.ids); i++ {
		r.ids[i] = b.Exact(i)
	}
	return r.ids
}

// encodedIDs returns a block's ids in a type that holds those that are wanted.
func (r *pieceReader) encodedIDs(b *dataset.Block, dtype tensor.DType) []byte {
	switch {
	case b.Wide() || dtype.Size() != 2 && dtype.Size() != 4:
		r.encoded = appendValues(r.encoded[:0], dtype, r.exactIDs(b))
	case dtype.Size() == 2:
		r.encoded = tensor.Resize(r.encoded, 2*len(b.IDs))
		kernel.Convert(tensor.Cast[uint16](r.encoded), b.IDs)
	default:
		return tensor.Bytes(b.IDs)
	}
	return r.encoded
}

// A windowReader reads a sample that is too long for memory, a window at a time.
type windowReader struct {
	ctx  context.Context //nolint:containedctx // It lasts for one sample.
	data *dataset.Dataset
	// sample has been found, but not read.
	sample *dataset.Sample
	size   int64
	reader dataset.Reader
}

func readWindows(ctx context.Context, d *dataset.Dataset, sample *dataset.Sample, size int64) *windowReader {
	return &windowReader{ctx: ctx, data: d, sample: sample, size: size}
}

// windows returns a reader of the one sample of a long piece.
func (p *piece) windows(ctx context.Context, d *dataset.Dataset) *windowReader {
	return readWindows(ctx, d, new(d.Find(p.indices[0], 0, math.MaxInt64)), p.maxTokens)
}

// each hands use one window after another. The next starts after as many tokens as use says it took.
func (w *windowReader) each(extras dataset.Extras, use func(window *dataset.Sample, last bool) (int, error)) error {
	for start, end := w.sample.Start, w.sample.Start+w.sample.Count(); start < end; {
		window := []dataset.Sample{w.data.Find(w.sample.Index, start, min(w.size, end-start))}
		if err := cmp.Or(w.ctx.Err(), w.reader.Read(window, extras), w.reader.Check()); err != nil {
			return err
		}
		n, err := use(&window[0], end-start <= w.size)
		if err != nil {
			return err
		}
		start += int64(n)
	}
	return nil
}
