package flat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"laltweb/internal/format"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

const (
	defaultSeqLen = 1024
	// searchLimit is how many tokens are read before an id is taken to be absent.
	// It spares a corpus that has no EOS from being read twice over.
	searchLimit = 1 << 32
)

// Plan implements [format.Planner].
func (s *Stream) Plan(ctx context.Context, shards []*format.Header, settings format.Settings) (plan format.Plan, err error) {
	var streams, unsized []*Stream
	for _, shard := range shards {
		if stream, ok := shard.Reader.(*Stream); ok {
			streams = append(streams, stream)
			if stream.DType == 0 {
				unsized = append(unsized, stream)
			}
		}
	}
	if len(unsized) > 0 {
		if err := planWidth(&plan, unsized, settings); err != nil {
			return plan, err
		}
	}
	if err := s.planCuts(ctx, &plan, streams, settings); err != nil {
		return plan, err
	}
	if s.MayHaveFiller {
		plan.Fillers = []int64{plan.Separator, settings.BOS, settings.EOS, settings.Pad}
	}
	return plan, nil
}

// planWidth takes the width from the first shard whose content or mask allows only one.
func planWidth(plan *format.Plan, streams []*Stream, settings format.Settings) error {
	if plan.DType = settings.DType; plan.DType != 0 {
		return nil
	}
	var unclear error
	for _, s := range streams {
		if s.File.Size() == 0 {
			continue
		}
		var count Count
		if s.Mask != nil {
			count = Count{Tokens: s.Mask.Size(), Types: AnyWidth}
		}
		dtype, note, err := guessWidth(s.File, count, settings.VocabSize)
		if _, ok := errors.AsType[unclearWidth](err); !ok {
			plan.DType, plan.Assumed = dtype, []string{note}
			return err
		}
		unclear = cmp.Or(unclear, err)
	}
	plan.DType = tensor.Uint16 // With no tokens, any will do.
	return unclear
}

// planCuts chooses between windows and a separator.
func (s *Stream) planCuts(ctx context.Context, plan *format.Plan, streams []*Stream, settings format.Settings) error {
	plan.Separator = vocab.None
	if settings.SeqLen > 0 {
		plan.SeqLen = settings.SeqLen
		return nil
	}
	dtype := cmp.Or(s.DType, plan.DType)
	separator, origin := settings.Separator, "from --separator"
	if separator == vocab.None {
		var err error
		if separator, origin, err = s.chooseSeparator(ctx, streams, plan.DType, settings); err != nil {
			return err
		}
	} else if !holds(dtype, separator) {
		return fmt.Errorf("--separator %d cannot occur among tokens stored as %s", separator, dtype)
	}
	if separator == vocab.None {
		plan.SeqLen = defaultSeqLen
		plan.Assumed = append(plan.Assumed, fmt.Sprintf(
			"windows of %d tokens: there is no index, and %s; --separator or --seq-len cuts otherwise", plan.SeqLen, origin))
		return nil
	}

	first, err := firstToken(streams, plan.DType)
	plan.Separator = separator
	plan.SeparatorLeads = s.StartID != 0 || first == separator || separator == settings.BOS && separator != settings.EOS
	side := "ends"
	if plan.SeparatorLeads {
		side = "starts"
	}
	plan.Assumed = append(plan.Assumed, fmt.Sprintf(
		"separator %d (%s) %s each sample; --separator or --seq-len cuts otherwise", separator, origin, side))
	return err
}

// chooseSeparator returns the separator and where it comes from, or vocab.None and why.
func (s *Stream) chooseSeparator(ctx context.Context, streams []*Stream, dtype tensor.DType, settings format.Settings) (int64, string, error) {
	const formatsOwn = "the format's"
	startID := cmp.Or(s.StartID, vocab.None)
	var ids []int64
	var origins []string
	candidates := append([]int64{startID, settings.EOS, settings.BOS}, settings.EOSIDs...)
	names := []string{formatsOwn, "the tokenizer's EOS", "the tokenizer's BOS", "an EOS that generation_config.json lists"}
	for i, id := range candidates {
		if id != vocab.None && !slices.Contains(ids, id) {
			ids, origins = append(ids, id), append(origins, names[min(i, len(names)-1)])
		}
	}
	if len(ids) == 0 {
		return vocab.None, "no BOS or EOS is known", nil
	}
	if len(ids) == 1 && startID != vocab.None {
		return startID, formatsOwn, nil
	}
	best, searched, err := firstThatOccurs(ctx, streams, dtype, ids)
	switch {
	case best < len(ids):
		return ids[best], origins[best], err
	case startID != vocab.None:
		return startID, formatsOwn, err
	}
	return vocab.None, fmt.Sprintf("the %d tokens searched hold no BOS or EOS", searched), err
}

var errFirstFound = errors.New("the first id was found")

// firstThatOccurs returns the least i for which ids[i] occurs outside filler,
// or else len(ids). It stops reading once it has seen ids[0].
func firstThatOccurs(ctx context.Context, streams []*Stream, dtype tensor.DType, ids []int64) (best int, searched int64, err error) {
	seen := make([]atomic.Bool, len(ids))
	for _, s := range streams {
		c := s.column(dtype)
		if s.MayHaveFiller {
			filler, err := c.filler(ctx, format.Plan{Separator: vocab.None, Fillers: ids})
			if err != nil {
				return 0, 0, err
			}
			c.tokens -= filler
		}
		c.tokens = min(c.tokens, searchLimit-searched)
		searched += c.tokens
		err := pool.Parallel(ctx, int((c.tokens+c.blockTokens()-1)/c.blockTokens()), func(_, block int) error {
			return c.mark(ctx, int64(block)*c.blockTokens(), ids, seen)
		})
		if errors.Is(err, errFirstFound) || err == nil && searched == searchLimit {
			break
		} else if err != nil {
			return 0, 0, err
		}
	}
	for best < len(ids) && !seen[best].Load() {
		best++
	}
	return best, searched, nil
}

// mark notes which ids occur in the block that starts at a token.
func (c column) mark(ctx context.Context, from int64, ids []int64, seen []atomic.Bool) error {
	err := c.blocks(ctx, from, min(from+c.blockTokens(), c.tokens), func(_ int64, block []byte) bool {
		for i, id := range ids {
			if !seen[i].Load() && c.finder(id)(block) >= 0 {
				seen[i].Store(true)
			}
		}
		return true
	})
	if seen[0].Load() {
		return errFirstFound
	}
	return err
}

func firstToken(streams []*Stream, dtype tensor.DType) (int64, error) {
	for _, s := range streams {
		if c := s.column(dtype); c.tokens > 0 {
			return c.at(0)
		}
	}
	return vocab.None, nil
}
