package checks

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"laltweb/internal/analysis/preview"
	"laltweb/internal/chat"
	"laltweb/internal/chat/chattest"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// A conversation is rendered, with the labels that train its replies.
type conversation struct {
	ids, labels []int64
	turns       []chat.Turn
}

// edges say which tokens around a reply's words are trained. Writers differ, and all are right.
type edges struct{ header, trail bool }

func render(w *chattest.Writer, messages []chattest.Message, trains edges) (c conversation) {
	c.ids, c.turns = w.Render(messages)
	c.labels = slices.Repeat([]int64{masked}, len(c.ids))
	for _, turn := range c.turns {
		from, to := turn.Body, turn.BodyEnd+1
		if trains.header {
			from = turn.Start
		}
		if trains.trail {
			to = turn.End
		}
		if turn.Role == chat.Assistant {
			copy(c.labels[from:to], c.ids[from:])
		}
	}
	return c
}

func (c *conversation) cut(from, to int) { c.ids, c.labels = c.ids[from:to], c.labels[from:to] }

func (c *conversation) replace(from, to int, ids []int64, trained bool) {
	labels := slices.Repeat([]int64{masked}, len(ids))
	if trained {
		labels = ids
	}
	c.ids, c.labels = slices.Replace(c.ids, from, to, ids...), slices.Replace(c.labels, from, to, labels...)
}

func (c *conversation) last() chat.Turn { return c.turns[len(c.turns)-1] }

// A plant spoils a conversation. It returns a position that the finding must cover, or NoPosition.
type plant struct {
	code  string
	spoil func(w *chattest.Writer, c *conversation) (position int)
}

var plants = map[string]plant{
	"nothing trained": {"all_masked", func(_ *chattest.Writer, c *conversation) int {
		c.labels = slices.Repeat([]int64{masked}, len(c.ids))
		return NoPosition
	}},
	"only markers trained": {"all_masked", func(_ *chattest.Writer, c *conversation) (first int) {
		for _, turn := range slices.Backward(c.turns) {
			if turn.Role == chat.Assistant {
				copy(c.labels[turn.Body:turn.BodyEnd], slices.Repeat([]int64{masked}, len(c.ids)))
				first = turn.Body
			}
		}
		return first
	}},
	"-1 for -100": {"bad_labels", func(_ *chattest.Writer, c *conversation) int {
		c.labels[1] = -1
		return 1
	}},
	"another label": {"bad_labels", func(w *chattest.Writer, c *conversation) int {
		c.labels[c.last().Body+1] = w.Encode("?")[0]
		return c.last().Body + 1
	}},
	"shifted": {"shifted_labels", func(_ *chattest.Writer, c *conversation) int {
		c.labels = append(c.labels[1:], masked)
		return slices.IndexFunc(c.labels, func(label int64) bool { return label != masked })
	}},
	"shifted by dropping the last id": {"shifted_labels", func(_ *chattest.Writer, c *conversation) int {
		end := c.last().BodyEnd
		c.ids, c.labels = c.ids[:end], c.labels[1:end+1]
		return slices.IndexFunc(c.labels, func(label int64) bool { return label != masked })
	}},
	"everything trained": {"prompt_trained", func(_ *chattest.Writer, c *conversation) int {
		c.labels = slices.Clone(c.ids)
		return c.turns[0].Body
	}},
	"one word of a prompt trained": {"prompt_trained", func(_ *chattest.Writer, c *conversation) int {
		at := c.turns[len(c.turns)-2].BodyEnd - 1
		c.labels[at] = c.ids[at]
		return at
	}},
	"ends masked": {"eos_never_trained", func(_ *chattest.Writer, c *conversation) (first int) {
		for _, turn := range slices.Backward(c.turns) {
			if turn.Role == chat.Assistant {
				c.labels[turn.BodyEnd], first = masked, turn.BodyEnd
			}
		}
		return first
	}},
	"cut in a reply": {"broken_turns", func(_ *chattest.Writer, c *conversation) int {
		c.cut(0, c.last().BodyEnd-1)
		return c.last().Body
	}},
	"cut in the first prompt": {"broken_turns", func(_ *chattest.Writer, c *conversation) int {
		c.cut(c.turns[0].Body+1, len(c.ids))
		return 0
	}},
	"empty reply": {"broken_turns", func(w *chattest.Writer, c *conversation) int {
		c.replace(c.last().Body, c.last().BodyEnd, w.Encode("\n"), true)
		return c.last().Body
	}},
	"end twice": {"double_eos", func(_ *chattest.Writer, c *conversation) int {
		at := c.last().BodyEnd
		c.replace(at+1, at+1, []int64{c.ids[at]}, true)
		return at + 1
	}},
	"end as text": {"special_as_text", func(w *chattest.Writer, c *conversation) int {
		at := c.last().BodyEnd
		c.replace(at, at, w.EncodeAsText(string(w.Vocabulary.Bytes(c.ids[at]))), true)
		return at
	}},
	"end replaced by text": {"special_as_text", func(w *chattest.Writer, c *conversation) int {
		at := c.last().BodyEnd
		c.replace(at, at+1, w.EncodeAsText(string(w.Vocabulary.Bytes(c.ids[at]))), true)
		return at
	}},
	"an image": {"", func(w *chattest.Writer, c *conversation) int {
		c.replace(c.turns[0].BodyEnd, c.turns[0].BodyEnd, append(slices.Repeat(w.Encode(chattest.ImageToken), 64), -200), false)
		return NoPosition
	}},
	"indentation": {"", func(w *chattest.Writer, c *conversation) int {
		c.replace(c.last().BodyEnd, c.last().BodyEnd, slices.Repeat(w.Encode(" "), 48), true)
		return NoPosition
	}},
	"untrained ends as padding": {"", func(_ *chattest.Writer, c *conversation) int {
		c.replace(len(c.ids), len(c.ids), slices.Repeat([]int64{c.ids[c.last().BodyEnd]}, 3), false)
		return NoPosition
	}},
}

// opened returns shards as a dataset, with the family that a preview finds.
func opened(t *testing.T, w *chattest.Writer, shards ...*dataset.Shard) *dataset.Dataset {
	t.Helper()
	v := w.Vocabulary
	d := dataset.New(shards, dataset.Tokenization{Vocabulary: v, BOS: v.BOS, EOS: v.EOS, Pad: vocab.None, VocabSize: int64(v.Size())})
	if d.Chat = must(preview.Read(t.Context(), nil, d, preview.Settings{Families: chat.Families(nil)})).Chat; d.Chat == nil || d.Chat.Name != w.Family {
		t.Fatalf("the template is %+v", d.Chat)
	}
	return d
}

// packed puts so many conversations in each row. Rows of more than one end in padding.
func packed(t *testing.T, conversations []conversation, perRow int) (shard *dataset.Shard, starts []int) {
	t.Helper()
	var samples, labels rows
	var examples dataset.ExamplesBuilder
	for group := range slices.Chunk(conversations, perRow) {
		var row conversation
		var spans []dataset.Span
		for _, c := range group {
			starts = append(starts, len(row.ids))
			spans = append(spans, dataset.Span{Start: int64(len(row.ids)), End: int64(len(row.ids) + len(c.ids))})
			row.ids, row.labels = append(row.ids, c.ids...), append(row.labels, c.labels...)
		}
		row.replace(len(row.ids), len(row.ids), make([]int64, perRow-1), false)
		examples.AddRow(int64(len(row.ids)), spans)
		samples, labels = append(samples, row.ids), append(labels, row.labels)
	}
	shard = labelled(t, samples, labels, nil)
	examples.Finish(shard.Layout)
	return shard, starts
}

func randomConversations(w *chattest.Writer, r *rand.Rand, n int) (conversations []conversation) {
	trains := edges{r.IntN(2) == 0, r.IntN(2) == 0}
	for range n {
		conversations = append(conversations, render(w, w.Messages(r), trains))
	}
	return conversations
}

func forEachStyle(t *testing.T, test func(*testing.T, *chattest.Writer, *rand.Rand)) {
	t.Helper()
	for i, style := range chattest.Styles() {
		t.Run(style.Name, func(t *testing.T) { test(t, chattest.NewWriter(t, style), rand.New(rand.NewPCG(uint64(i), 1))) })
	}
}

func TestEachFaultIsFoundInEveryFamily(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		for _, name := range slices.Sorted(maps.Keys(plants)) {
			for _, perRow := range []int{1, 3} {
				// The spoilt rows are more than a finding shows, so that the last are located afresh.
				conversations, p := randomConversations(w, r, 36*perRow), plants[name]
				positions := map[int]int{}
				for _, row := range r.Perm(36)[:maxExamples+2] {
					i := row*perRow + r.IntN(perRow)
					positions[i] = p.spoil(w, &conversations[i])
				}
				shard, starts := packed(t, conversations, perRow)
				o, what := analyze(t, resources(nil, 1<<20), opened(t, w, shard)), fmt.Sprintf("%s, %d a row", name, perRow)
				if p.code == "" {
					same(t, what, map[string]int64{}, o.counts())
					continue
				}
				same(t, what, map[string]int64{p.code: int64(len(positions))}, o.counts())
				f := must(o.Finding(t.Context(), p.code))
				for i, position := range positions {
					place := must(f.Places(t.Context(), []int64{int64(i / perRow)}))[0]
					at := int64(starts[i] + max(position, 0))
					if position == NoPosition && perRow == 1 && place.Position == nil {
						continue
					} else if place.Position == nil || at < *place.Position || at >= *place.End {
						t.Fatalf("%s: example %d is at fault at %d, which is not in %s", what, i, at, must(json.Marshal(place)))
					}
				}
			}
		}
	})
}

func TestMasksThatTrainEverything(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		conversations := randomConversations(w, r, 20)
		for i := range conversations {
			conversations[i].labels = conversations[i].ids
		}
		shard, _ := packed(t, conversations, 1)
		same(t, "as a choice", map[string]int64{}, analyze(t, resources(nil, 1<<20), opened(t, w, shard)).counts())
		shard.Mask.HidesPrompts = true
		same(t, "by a mask for replies", map[string]int64{"prompt_trained": 20}, analyze(t, resources(nil, 1<<20), opened(t, w, shard)).counts())
	})
}

func TestPlainDocumentsAmongConversationsPass(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		conversations := randomConversations(w, r, 20)
		for range 3 {
			ids := slices.Concat(w.Encode(w.BOS), w.Messages(r)[0].Words, w.Encode(w.EOS))
			conversations = append(conversations, conversation{ids: ids, labels: ids})
		}
		shard, _ := packed(t, conversations, 1)
		same(t, "findings", map[string]int64{}, analyze(t, resources(nil, 1<<20), opened(t, w, shard)).counts())
	})
}

func TestARepeatInsideAPackedRow(t *testing.T) {
	w, r := chattest.NewWriter(t, chattest.Styles()[0]), rand.New(rand.NewPCG(1, 2))
	conversations := randomConversations(w, r, 8)
	conversations[3], conversations[6], conversations[7] = conversations[0], conversations[4], conversations[1]
	shard, starts := packed(t, conversations, 2)
	o := analyze(t, resources(newCache(t, t.TempDir()), 1<<20), opened(t, w, shard))
	same(t, "examples", []Example{
		{Sample: 1, Position: int64(starts[3]), End: int64(starts[3] + len(conversations[3].ids)), Original: new(int64(0))},
		{Sample: 3, End: int64(starts[7]), Original: new(int64(2))},
	}, o.Find("duplicate_sample").Examples)
	same(t, "the rows with nothing new", []int64{3}, slices.Collect(o.duplicates.Repeats.All()))
}

// naiveRoles counts conversations that are laid end to end. With joined set, a BOS belongs to the turn before it.
func naiveRoles(conversations []conversation, joined bool) (roles map[chat.Role]RoleCount, trained int64) {
	roles = map[chat.Role]RoleCount{}
	role := chat.None
	for _, c := range conversations {
		if !joined {
			role = chat.None
		}
		for at, label := range c.labels {
			i := slices.IndexFunc(c.turns, func(turn chat.Turn) bool { return turn.Start == at })
			if i >= 0 {
				role = c.turns[i].Role
			}
			count := roles[role]
			if count.Tokens++; i >= 0 {
				count.Turns++
			}
			if label != masked {
				count.TrainedTokens++
				trained++
			}
			roles[role] = count
		}
	}
	return roles, trained
}

func TestTrainingCountsEachRole(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		conversations := randomConversations(w, r, 30)
		roles, trained := naiveRoles(conversations, false)
		for perRow, padding := range map[int]int64{1: 0, 3: 20} {
			shard, _ := packed(t, conversations, perRow)
			o := analyze(t, resources(nil, 1<<20), opened(t, w, shard))
			same(t, "training", &Training{30, trained, padding, new("labels"), &w.Family, roles}, must(o.Training(t.Context(), nil)))
			var counted int64
			for _, token := range o.Counts.Used {
				counted += token.Count
			}
			same(t, "tokens counted", o.Data.Tokens(), counted)
		}
	})
}

func TestRowsCutFromOneStreamPassAndAreJoined(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		var conversations []conversation
		var stream conversation
		for range 40 {
			messages := w.Messages(r)
			if w.Family == "deepseek" { // Only BOS at a sample's start marks its system turn.
				messages = messages[len(messages)%2:]
			}
			c := render(w, messages, edges{trail: true})
			conversations, stream.ids, stream.labels = append(conversations, c), append(stream.ids, c.ids...), append(stream.labels, c.labels...)
		}
		roles, _ := naiveRoles(conversations, true)
		for _, length := range []int{37, 64, 200} {
			samples, labels := slices.Collect(slices.Chunk(stream.ids, length)), slices.Collect(slices.Chunk(stream.labels, length))
			a := resources(nil, 1<<20)
			a.BlockTokens = 50
			o := analyze(t, a, opened(t, w, labelled(t, samples[:5], labels[:5], nil), labelled(t, samples[5:], labels[5:], nil)))
			same(t, "findings", map[string]int64{}, o.counts())
			same(t, "roles", roles, must(o.Training(t.Context(), nil)).Roles)
		}
	})
}

func TestAStreamOfTwoOrThreeRowsPasses(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		var ids []int64
		var inReply []int
		for _, c := range randomConversations(w, r, 30) {
			for at := c.last().Body + 1; at < c.last().BodyEnd; at++ {
				inReply = append(inReply, len(ids)+at)
			}
			ids = append(ids, c.ids...)
		}
		for _, n := range []int{2, 3} {
			i := slices.IndexFunc(inReply, func(length int) bool { return n*length > len(ids) && slices.Contains(inReply, (n-1)*length) })
			samples := slices.Collect(slices.Chunk(ids, inReply[i]))
			same(t, "findings", map[string]int64{}, analyze(t, resources(nil, 1<<20), opened(t, w, labelled(t, samples, nil, nil))).counts())
		}
	})
}

func TestIDsInPlaceOfAnAttentionMaskRaiseNothingElse(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		var samples, attention rows
		for _, c := range randomConversations(w, r, 8) {
			// An id of 0, such as DeepSeek's BOS, reads as padding.
			samples, attention = append(samples, c.ids), append(attention, append([]int64{0}, slices.Repeat([]int64{7}, len(c.ids)-1)...))
		}
		same(t, "findings", map[string]int64{"bad_mask": 8}, analyze(t, resources(nil, 1<<20), opened(t, w, labelled(t, samples, nil, attention))).counts())
	})
}

func TestConversationsBehindLongPaddingAreFound(t *testing.T) {
	w, r := chattest.NewWriter(t, chattest.Styles()[0]), rand.New(rand.NewPCG(1, 2))
	var samples, attention rows
	for _, c := range randomConversations(w, r, 8) {
		padding := 10_000 - len(c.ids)
		samples = append(samples, append(slices.Repeat([]int64{w.Vocabulary.EOS}, padding), c.ids...))
		attention = append(attention, append(make([]int64, padding), slices.Repeat([]int64{1}, len(c.ids))...))
	}
	o := analyze(t, resources(nil, 1<<20), opened(t, w, labelled(t, samples, nil, attention)))
	same(t, "findings", []string{"mostly_padding"}, slices.Collect(maps.Keys(o.counts())))
	same(t, "a stream", false, o.IsStream())
}

func TestTruncatedRowsAreNoStream(t *testing.T) {
	forEachStyle(t, func(t *testing.T, w *chattest.Writer, r *rand.Rand) {
		const length = 100
		for name, keepsStart := range map[string]bool{"on the right": true, "on the left": false} {
			var conversations []conversation
			for len(conversations) < 20 {
				c := render(w, w.Messages(r), edges{})
				at := length
				if !keepsStart {
					at = len(c.ids) - length
				}
				if !slices.ContainsFunc(c.turns, func(turn chat.Turn) bool { return turn.Body < at && at < turn.BodyEnd }) {
					continue
				}
				if keepsStart {
					c.cut(0, at)
				} else {
					c.cut(at, len(c.ids))
				}
				conversations = append(conversations, c)
			}
			shard, _ := packed(t, conversations, 1)
			same(t, name, int64(20), analyze(t, resources(nil, 1<<20), opened(t, w, shard)).Find("broken_turns").Count)
		}
	})
}
