package export

import (
	"cmp"
	"context"
	"iter"

	"laltweb/internal/dataset"
)

const (
	// A local piece stays in the processor's cache. A remote one has to be worth a round trip.
	localPieceTokens  = 128 << 10
	remotePieceTokens = 1 << 20
	pieceSamples      = 16 << 10
	// piecesAtOnce are encoded in parallel, while as many before them are written.
	piecesAtOnce = 4
)

// A piece is a run of a shard's samples that is encoded in memory, or else one
// sample that is too long for that.
type piece struct {
	dataset.Part
	// base is the number, in the dataset, of the shard's first sample.
	base int64
	long bool
}

func (f File) pieceSize(shard *dataset.Shard) int64 {
	if shard.Remote() {
		return cmp.Or(f.pieceTokens, remotePieceTokens)
	}
	return cmp.Or(f.pieceTokens, localPieceTokens)
}

// pieces divides the dataset. Each piece starts and ends with a selected
// sample or is empty, and its Tokens also count those that it passes over.
func (f File) pieces() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for number, shard := range f.Data.Shards {
			samples, size := shard.Samples(), f.pieceSize(shard)
			for first := int64(0); first < samples.Len(); {
				start, length := samples.Span(first)
				end := min(first+pieceSamples, samples.Len())
				if start+size < samples.Tokens() {
					cut, _ := samples.Locate(start + size)
					end = min(end, max(cut, first+1))
				}
				lastStart, lastLength := samples.Span(end - 1)
				p := piece{base: f.Data.FirstSample(number)}
				p.Part = dataset.Part{Shard: shard, Run: dataset.Run{First: first, End: end}, Tokens: lastStart + lastLength - start}
				for p.First < p.End && !f.has(p.base+p.First) {
					p.First++
				}
				for p.First < p.End && !f.has(p.base+p.End-1) {
					p.End--
				}
				p.long, first = length > size && p.First < p.End, end
				if !yield(p) {
					return
				}
			}
		}
	}
}

// A slot is a piece and the memory to encode it in.
type slot struct {
	piece
	encoded []byte

	scanner dataset.Scanner
	reader  dataset.Reader
	json    Encoder
	samples []dataset.Sample
	ids     []int64
}

// Write collects what the slot's JSON encoder flushes.
func (s *slot) Write(p []byte) (int, error) {
	s.encoded = append(s.encoded, p...)
	return len(p), nil
}

func (s *slot) encode(ctx context.Context, f File) error {
	s.encoded = s.encoded[:0]
	if s.long || s.First == s.End {
		return nil
	}
	s.scanner.BlockTokens = f.pieceSize(s.Shard) // No sample of the piece comes in fragments.
	return s.scanner.Scan(ctx, s.Part, func(b *dataset.Block) error {
		if f.Format == JSONL {
			return s.encodeLines(f, b)
		}
		for i := range b.Len() {
			if f.has(s.base + b.First + int64(i)) {
				s.encoded = appendLALTIDs(appendLALTLength(s.encoded, int64(len(b.Sample(i)))), b.Sample(i), f.Format)
			}
		}
		return nil
	})
}
