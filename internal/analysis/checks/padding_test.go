package checks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"laltweb/internal/chat/chattest"
	"laltweb/internal/vocab"
)

// withPad analyzes conversations that have no attention mask, under a tokenizer with that pad id.
func withPad(t *testing.T, w *chattest.Writer, conversations []conversation, pad int64) outcome {
	t.Helper()
	shard, _ := packed(t, conversations, 1)
	d := opened(t, w, shard)
	d.Pad = pad
	return analyze(t, resources(nil, 1<<20), d)
}

func TestUntrainedEOSAtEitherEndIsPadding(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		for _, pad := range []int64{vocab.None, w.Vocabulary.EOS} {
			for _, onTheLeft := range []bool{false, true} {
				conversations := randomConversations(w, r, 20)
				roles, trained := naiveRoles(conversations, false)
				var padding int64
				for i := range conversations {
					c, at := &conversations[i], len(conversations[i].ids)
					if onTheLeft {
						at = 0
					}
					c.replace(at, at, slices.Repeat([]int64{w.Vocabulary.EOS}, i%5), false)
					padding += int64(i % 5)
				}
				o, what := withPad(t, w, conversations, pad), fmt.Sprintf("pad %d, on the left: %t", pad, onTheLeft)
				same(t, what, map[string]int64{}, o.counts())
				same(t, what, &Training{20, trained, padding, new("labels"), &w.Family, roles}, must(o.Training(t.Context(), nil)))
			}
		}
	})
}

func TestASecondEOSIsToldFromTrainedPadding(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		eos := w.Vocabulary.EOS
		for _, pad := range []int64{vocab.None, eos} {
			var doubled, padded []conversation
			for i := range 20 {
				c := render(w, w.Messages(r), edges{trail: true})
				if w.Family == "gemma" || w.Family == "gpt-oss" { // These styles write no EOS.
					c.replace(len(c.ids), len(c.ids), []int64{eos}, true)
				}
				for list, n := range map[*[]conversation]int{&doubled: 1, &padded: i % 5} {
					more := slices.Repeat([]int64{eos}, n)
					*list = append(*list, conversation{ids: slices.Concat(c.ids, more), labels: slices.Concat(c.labels, more)})
				}
			}
			same(t, "added once more", map[string]int64{"double_eos": 20}, withPad(t, w, doubled, pad).counts())
			same(t, "as padding", map[string]int64{}, withPad(t, w, padded, pad).counts())
		}
	})
}

func TestPaddingDoesNotEndAReplyThatWasCut(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		conversations := randomConversations(w, r, 20)
		c := &conversations[slices.IndexFunc(conversations, func(c conversation) bool { return len(c.turns) > 3 })]
		end := c.last().BodyEnd
		if c.ids[end] != w.Vocabulary.EOS {
			return // Its replies end with another token.
		}
		c.replace(end-1, len(c.ids), slices.Repeat([]int64{w.Vocabulary.EOS}, 4), false)
		same(t, "findings", map[string]int64{"broken_turns": 1}, withPad(t, w, conversations, vocab.None).counts())
	})
}
