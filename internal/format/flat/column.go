package flat

import (
	"bytes"
	"context"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
	"laltweb/internal/vocab"
)

const (
	// A local block stays in the processor's cache. A remote one has to be worth a round trip.
	localBlock  = 256 << 10
	remoteBlock = 8 << 20
	// stretchTokens is the share of a stream that one task reads.
	stretchTokens = 32 << 20
	// minFiller is the shortest run of an ordinary id that counts as filler. It
	// is also the shortest that would be reported as a repetition.
	minFiller = 32
)

// A column is the tokens of a stream that are present.
type column struct {
	dataset.Column
	tokens int64
	remote bool
}

func (c column) width() int64 { return int64(c.DType.Size()) }

func (c column) byteOf(token int64) int64 { return c.Offset + token*c.width() }

func (c column) blockTokens() int64 {
	if c.remote {
		return remoteBlock / c.width()
	}
	return localBlock / c.width()
}

func (c column) at(token int64) (int64, error) {
	stored := make([]byte, c.width())
	err := c.Source.ReadFull(stored, c.byteOf(token))
	return decode(c.DType, stored), err
}

// blocks hands visit the tokens from one up to another, until it returns false.
func (c column) blocks(ctx context.Context, from, to int64, visit func(first int64, block []byte) bool) error {
	width := c.width()
	return format.WalkTable(ctx, c.Source, c.byteOf(from), (to-from)*width, c.blockTokens()*width, func(at int64, block []byte) bool {
		return visit(from+at/width, block)
	})
}

// finder returns a function that gives the place of the first id in a block of tokens, or -1.
func (c column) finder(id int64) func(block []byte) int {
	switch {
	case !holds(c.DType, id):
		return func([]byte) int { return -1 }
	case c.width() == 1:
		return func(block []byte) int { return bytes.IndexByte(block, byte(id)) }
	case c.width() == 2:
		return func(block []byte) int { return kernel.Index(tensor.Cast[uint16](block), uint16(id)) }
	case c.width() == 4:
		return func(block []byte) int { return kernel.Index(tensor.Cast[int32](block), int32(id)) }
	}
	return func(block []byte) int { return kernel.Index(tensor.Cast[int64](block), id) }
}

// lastRun returns the last id, and how many times over it ends the stream.
func (c column) lastRun(ctx context.Context) (id, length int64, err error) {
	if c.tokens == 0 {
		return vocab.None, 0, nil
	}
	id, err = c.at(c.tokens - 1)
	ids := make([]int64, min(c.blockTokens(), c.tokens))
	for step, ended := int64(minFiller), false; err == nil && !ended && length < c.tokens; step = min(16*step, c.blockTokens()) {
		end := c.tokens - length
		err = c.blocks(ctx, max(end-step, 0), end, func(first int64, block []byte) bool {
			tensor.Convert(ids, c.DType, block)
			for i := end - first - 1; i >= 0 && !ended; i-- {
				if ended = ids[i] != id; !ended {
					length++
				}
			}
			return false
		})
	}
	return id, length, err
}

// filler returns how many tokens at the end were written only to fill the file.
func (c column) filler(ctx context.Context, plan format.Plan) (int64, error) {
	id, length, err := c.lastRun(ctx)
	switch {
	case length < 2 || length < minFiller && !slices.Contains(plan.Fillers, id):
		return 0, err
	case plan.SeqLen == 0 && id == plan.Separator && !plan.SeparatorLeads && length < c.tokens:
		return length - 1, err // The first ends the last document.
	}
	return length, err
}

// holds reports whether dtype can store id.
func holds(dtype tensor.DType, id int64) bool {
	return id >= 0 && decode(dtype, tensor.Bytes([]int64{id})[:dtype.Size()]) == id
}

func decode(dtype tensor.DType, stored []byte) int64 {
	var id [1]int64
	tensor.Convert(id[:], dtype, stored)
	return id[0]
}
