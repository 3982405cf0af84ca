package checks

import (
	"context"

	"laltweb/internal/chat"
	"laltweb/internal/dataset"
	"laltweb/internal/scan"
)

// A RoleCount is one role's share of the turns.
type RoleCount struct {
	Turns         int64 `json:"turns"`
	Tokens        int64 `json:"tokens"`
	TrainedTokens int64 `json:"trained_tokens"`
}

// roleCounts has a count for each role.
type roleCounts [chat.RoleCount]RoleCount

func (c *RoleCount) add(more RoleCount) {
	c.Turns, c.Tokens, c.TrainedTokens = c.Turns+more.Turns, c.Tokens+more.Tokens, c.TrainedTokens+more.TrainedTokens
}

func (c *roleCounts) merge(more *roleCounts) {
	for role := range c {
		c[role].add(more[role])
	}
}

// add counts an example's content. The tokens before its first turn go to the role lead.
func (c *roleCounts) add(x *example, lead chat.Role) {
	count := func(role chat.Role, turns int64, start, end int) {
		c[role].add(RoleCount{turns, int64(end - start), x.countTrained(start, end)})
	}
	firstTurn := x.content.end
	for _, turn := range x.turns {
		firstTurn = min(firstTurn, turn.Start)
		count(turn.Role, 1, turn.Start, min(turn.End, x.content.end))
	}
	count(lead, 0, x.content.start, firstTurn)
}

// A header or a marker has fewer tokens than these.
const (
	maxHeaderTokens = 48
	maxMarkerTokens = 16
)

// A streamCounter counts the roles in rows that were cut from one stream, as if they were joined again.
type streamCounter struct {
	template *chat.Template
	counts   roleCounts
	// pending holds the tokens not yet counted. They begin in a turn of role.
	pending example
	role    chat.Role
}

// countStream reads the rows in order, since each goes on in the turn where the one before it stopped.
func (o *Observations) countStream(ctx context.Context, progress *dataset.Progress) (roleCounts, error) {
	store := scan.Store[roleCounts]{Cache: o.Resources.Cache, Key: "roles " + tokenizationKey(o.Data.Tokenization)}
	if cached, ok := store.GetDataset(o.Data); ok {
		return cached, nil
	}
	c, options := streamCounter{template: o.Data.Chat}, o.scanOptions(nil)
	options.BlockTokens = o.Resources.BlockTokens
	progress.Expect(o.Data.Tokens())
	for _, part := range scan.Parts(o.Data) {
		err := scan.Walk(ctx, []scan.Part{part}, options, func() func(*scan.Task) error {
			return func(task *scan.Task) error { return task.Blocks(c.visit) }
		})
		if err != nil {
			return c.counts, err
		}
		progress.Advance(part.Tokens)
	}
	c.count(0, 0)
	store.PutDataset(o.Data, c.counts)
	return c.counts, nil
}

func (c *streamCounter) visit(b *dataset.Block) error {
	x, labels := &c.pending, b.Labels
	if labels == nil {
		labels = b.IDs
	}
	for i, lo := range b.Starts {
		hi := b.Ends[i]
		if b.Attention != nil {
			lo, hi = dataset.Padding{}.Trim(b, lo, hi)
		}
		x.ids, x.labels = append(x.ids, b.IDs[lo:hi]...), append(x.labels, labels[lo:hi]...)
	}
	c.count(maxHeaderTokens, maxMarkerTokens)
	return nil
}

// count counts the pending tokens, but for enough at their end to hold a header and a marker that may go on.
func (c *streamCounter) count(header, marker int) {
	x := &c.pending
	x.turns = chat.AppendTurns(x.turns[:0], c.template, x.ids)
	for len(x.turns) > 0 && x.turns[len(x.turns)-1].Start > len(x.ids)-header {
		x.turns = x.turns[:len(x.turns)-1]
	}
	lead := c.role
	x.content = stretch{0, max(len(x.ids)-header-marker, 0)}
	if n := len(x.turns); n > 0 {
		x.content.end, c.role = max(x.content.end, x.turns[n-1].Body), x.turns[n-1].Role
	}
	x.findTrained(func(int) {})
	c.counts.add(x, lead)
	x.ids, x.labels = append(x.ids[:0], x.ids[x.content.end:]...), append(x.labels[:0], x.labels[x.content.end:]...)
}
