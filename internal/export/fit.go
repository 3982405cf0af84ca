package export

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/kernel"
)

// An idRange is the ids that a type holds.
type idRange struct{ lowest, highest int64 }

// rangeOf stops at the largest int64: see [idRange.readAs].
func rangeOf(t tensor.DType) idRange {
	bits := 8 * t.Size()
	if t == tensor.Int8 || t == tensor.Int16 || t == tensor.Int32 || t == tensor.Int64 {
		return idRange{-1 << (bits - 1), math.MaxInt64 >> (64 - bits)}
	}
	return idRange{0, math.MaxInt64 >> max(63-bits, 0)}
}

func (r idRange) holds(id int64) bool { return r.lowest <= id && id <= r.highest }

// readAs allows for a stored type of uint64, whose upper half is read as negative.
func (r idRange) readAs(stored tensor.DType) idRange {
	if stored == tensor.Uint64 {
		r.lowest = 0
	}
	return r
}

// covers reports whether one type holds every id of another.
func covers(t, stored tensor.DType) bool {
	r, others := rangeOf(t), rangeOf(stored)
	return t == stored || stored != tensor.Uint64 && r.holds(others.lowest) && r.holds(others.highest)
}

func typeNames(types []tensor.DType) string {
	var names []string
	for _, t := range types {
		names = append(names, t.String())
	}
	return alternatives(names)
}

// candidateTypes returns the types to try for the ids. A copy in the input's own
// format keeps its type. Another gets the narrowest that holds the vocabulary,
// as its own tools would choose, or without a vocabulary, that holds the ids.
func (p *Plan) candidateTypes() []tensor.DType {
	types := p.format.types
	if p.DType != 0 {
		return []tensor.DType{p.DType}
	}
	for i, t := range types {
		differs := func(s *dataset.Shard) bool { return s.Samples().Len() > 0 && s.DType != t }
		if p.ownFormat() == p.Format && !p.anyShard(differs) {
			return types[i : i+1]
		}
	}
	for i, t := range types {
		if p.Data.VocabSize > 0 && rangeOf(t).holds(p.Data.VocabSize-1) {
			return types[i : i+1]
		}
	}
	return types
}

// checkTokens settles the type of the ids, and refuses any id, label or padding
// that the format cannot hold. It reads only the shards whose types leave a doubt.
func (p *Plan) checkTokens(ctx context.Context, progress *dataset.Progress) error {
	var first error
	for _, p.DType = range p.candidateTypes() {
		found, err := p.findUnfit(ctx, progress)
		if err != nil || !found.isID {
			return cmp.Or(err, found.refusal)
		}
		first = cmp.Or(first, found.refusal)
	}
	return first
}

// An unfit is a token that the output cannot hold. The zero value stands for none.
type unfit struct {
	refusal error
	// isID says that a wider type may help.
	isID bool
}

func (p *Plan) findUnfit(ctx context.Context, progress *dataset.Progress) (unfit, error) {
	checksLabels := func(s *dataset.Shard) bool {
		return p.format.holds == holdsMask && p.keepsLabels() && s.Labels.Source != nil && !s.LossMask
	}
	checksPadding := func(s *dataset.Shard) bool { return !p.IDsOnly && s.Attention.Source != nil }
	parts := slices.DeleteFunc(scan.Parts(p.Data), func(part scan.Part) bool {
		return covers(p.DType, part.Shard.DType) && !checksLabels(part.Shard) && !checksPadding(part.Shard)
	})
	options := scan.Options{Extras: dataset.Extras{Labels: p.anyShard(checksLabels), Attention: p.anyShard(checksPadding)}, Progress: progress}
	found, err := scan.Collect(ctx, parts, options, func() scan.Visitor[unfit] {
		return func(task *scan.Task) (first unfit, err error) {
			err = task.Blocks(func(b *dataset.Block) error {
				if first = cmp.Or(p.unfitID(task.Part, b), p.unfitExtra(task.Part, b)); first.refusal != nil {
					return scan.ErrStop
				}
				return nil
			})
			return first, err
		}
	})
	return cmp.Or(found...), err
}

// firstInBlock returns the first token of a kept sample that is bad: its sample, its position there, and its place in the block.
func (p *Plan) firstInBlock(part scan.Part, b *dataset.Block, bad func(at int32) bool) (index, position int64, at int32, found bool) {
	for i := range b.Len() {
		if index = part.Base + b.First + int64(i); !p.has(index) {
			continue
		}
		for at = b.Starts[i]; at < b.Ends[i]; at++ {
			if bad(at) {
				return index, b.Offset + int64(at-b.Starts[i]), at, true
			}
		}
	}
	return 0, 0, 0, false
}

func (p *Plan) unfitID(part scan.Part, b *dataset.Block) unfit {
	stored := part.Shard.DType
	fitting := rangeOf(p.DType).readAs(stored)
	if len(b.IDs) == 0 || covers(p.DType, stored) {
		return unfit{}
	}
	if lo, hi := kernel.MinMax(b.IDs); !b.Wide() && fitting.holds(int64(lo)) && fitting.holds(int64(hi)) {
		return unfit{}
	}
	index, position, at, found := p.firstInBlock(part, b, func(at int32) bool { return !fitting.holds(b.Exact(int(at))) })
	if !found {
		return unfit{}
	}
	id, advice := b.Exact(int(at)), "choose another format"
	digits := strconv.FormatInt(id, 10)
	if stored == tensor.Uint64 {
		digits = strconv.FormatUint(uint64(id), 10)
	}
	if i := slices.IndexFunc(p.format.types, func(t tensor.DType) bool { return t == stored || rangeOf(t).readAs(stored).holds(id) }); i >= 0 {
		advice = "give --out-dtype " + p.format.types[i].String()
	}
	return unfit{cannotHold("sample %d has the id %s at position %d, which %s cannot hold as %s; %s, or leave such samples out with --exclude id_out_of_range",
		index, digits, position, p.Format, p.DType, advice), true}
}

func (p *Plan) unfitExtra(part scan.Part, b *dataset.Block) unfit {
	if b.Attention != nil && slices.Contains(b.Attention, 0) {
		if index, position, _, found := p.firstInBlock(part, b, func(at int32) bool { return b.Attention[at] == 0 }); found {
			return unfit{refusal: wouldLose("%s cannot hold the attention mask, which marks position %d of sample %d as padding; give --strip-padding, choose the format %s",
				p.Format, position, index, formatsHolding(holdsColumns))}
		}
	}
	if b.Labels != nil {
		differs := func(at int32) bool { return b.Labels[at] != b.IDs[at] && b.Labels[at] != dataset.IgnoredLabel }
		if index, position, _, found := p.firstInBlock(part, b, differs); found {
			return unfit{refusal: wouldLose("%s holds only a mask, and the label at position %d of sample %d is neither its id nor -100; choose the format %s",
				p.Format, position, index, formatsHolding(holdsLabels))}
		}
	}
	return unfit{}
}
