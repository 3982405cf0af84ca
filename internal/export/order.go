package export

import (
	"context"
	"iter"

	"laltweb/internal/dataset"
)

const (
	// orderChunk is how many samples are looked up at once.
	orderChunk = 4096
	// maxShards is what five digits can number.
	maxShards = 99_999
)

// A shardExtent is the stretch of the output's order that goes in one shard.
type shardExtent struct {
	// rank is the number of samples in the shards before it.
	rank int64
	// first is the dataset's number of a sample at or before its first, unless the order is shuffled.
	first           int64
	samples, tokens int64
}

// whole returns the extent of all shards together.
func (p *Plan) whole() (all shardExtent) {
	for _, shard := range p.shards {
		all.samples, all.tokens = all.samples+shard.samples, all.tokens+shard.tokens
	}
	return all
}

// chunks yields the numbers and the lengths of an extent's samples, in the output's
// order and some at a time. They last until the next. It reads no file.
func (p *Plan) chunks(extent shardExtent) iter.Seq2[[]int64, []int64] {
	if p.Shuffle {
		return p.shuffledChunks(extent)
	}
	return p.fileChunks(extent)
}

func (p *Plan) fileChunks(extent shardExtent) iter.Seq2[[]int64, []int64] {
	return func(yield func(indices, lengths []int64) bool) {
		indices, lengths, buffer := make([]int64, orderChunk), make([]int64, orderChunk), make([]int64, orderChunk+1)
		for first, left := extent.first, extent.samples; left > 0; first += orderChunk {
			bounds, n := buffer[:min(orderChunk, p.Data.Len()-first)+1], int64(0)
			p.Data.Bounds(bounds, first)
			for i, end := range bounds[1:] {
				index := first + int64(i)
				if indices[n], lengths[n] = index, end-bounds[i]; p.Selection == nil {
					n++
				} else {
					n += p.Selection.Bitmap().Bit(index)
				}
			}
			n = min(n, left)
			if left -= n; !yield(indices[:n], lengths[:n]) {
				return
			}
		}
	}
}

func (p *Plan) shuffledChunks(extent shardExtent) iter.Seq2[[]int64, []int64] {
	return func(yield func(indices, lengths []int64) bool) {
		lengths := make([]int64, orderChunk)
		for rank, end := extent.rank, extent.rank+extent.samples; rank < end; {
			indices, _ := dataset.Batch(p.Len(), p.Seed, rank/orderChunk, orderChunk)
			indices = indices[rank%orderChunk:]
			indices = indices[:min(int64(len(indices)), end-rank)]
			for i := range indices {
				if p.Selection != nil {
					indices[i] = p.Selection.At(indices[i])
				}
				_, lengths[i] = p.Data.Span(indices[i])
			}
			if rank += int64(len(indices)); !yield(indices, lengths[:len(indices)]) {
				return
			}
		}
	}
}

// inOrder is chunks, a sample at a time.
func (p *Plan) inOrder(extent shardExtent) iter.Seq2[int64, int64] {
	return func(yield func(index, length int64) bool) {
		for indices, lengths := range p.chunks(extent) {
			for i, index := range indices {
				if !yield(index, lengths[i]) {
					return
				}
			}
		}
	}
}

// cutIntoShards divides the output into shards of at most ShardTokens, between documents.
// A longer document gets a shard to itself.
func (p *Plan) cutIntoShards(ctx context.Context) (err error) {
	whole := shardExtent{samples: p.Len(), tokens: p.Data.Tokens()}
	if p.ShardTokens == 0 {
		if p.Selection != nil {
			whole.tokens, err = p.Data.TokensOf(ctx, p.Selection)
		}
		p.shards = []shardExtent{whole}
		return err
	}
	for document := range p.documentsOf(whole) {
		last := len(p.shards) - 1
		if last < 0 || p.shards[last].tokens > 0 && document.tokens > max(p.ShardTokens-p.shards[last].tokens, 0) {
			p.shards = append(p.shards, document)
		} else {
			p.shards[last].samples += document.samples
			p.shards[last].tokens += document.tokens
		}
		if len(p.shards) > maxShards {
			return cannotHold("shards of %d tokens would number over %d; give a larger --shard-tokens", p.ShardTokens, maxShards)
		}
		if document.rank%orderChunk == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// documentsOf yields the documents in an extent. Each is one sample, unless the samples are sentences.
func (p *Plan) documentsOf(extent shardExtent) iter.Seq[shardExtent] {
	return func(yield func(shardExtent) bool) {
		document, previous := shardExtent{rank: extent.rank}, int64(0)
		for index, length := range p.inOrder(extent) {
			if document.samples > 0 && !p.documents.sameDocument(previous, index) {
				if !yield(document) {
					return
				}
				document = shardExtent{rank: document.rank + document.samples}
			}
			if document.samples == 0 {
				document.first = index
			}
			document.samples++
			document.tokens += length
			previous = index
		}
		yield(document)
	}
}
