package checks

import (
	"context"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

// Training is what a model would be trained on, as the API shows it.
type Training struct {
	Examples      int64 `json:"n_examples"`
	TrainedTokens int64 `json:"n_trained_tokens"`
	PaddingTokens int64 `json:"n_padding_tokens"`
	// Mask names the columns that the labels come from, and Template the chat family.
	Mask     *string `json:"mask"`
	Template *string `json:"template"`
	// Roles leaves out padding, and the roles that have no tokens.
	Roles map[chat.Role]RoleCount `json:"roles"`
}

// Training counts examples and tokens. Without a mask, every token but padding is trained.
func (o *Observations) Training(ctx context.Context, progress *dataset.Progress) (_ *Training, err error) {
	t := &Training{Examples: o.examples.Len(), TrainedTokens: o.Counts.Trained, PaddingTokens: o.padding(), Roles: map[chat.Role]RoleCount{}}
	if name := o.Data.MaskName(); name != "" {
		t.Mask = &name
	} else {
		t.TrainedTokens = o.Data.Tokens() - t.PaddingTokens
	}
	if o.Data.Chat == nil {
		return t, nil
	}
	t.Template = &o.Data.Chat.Name
	var all roleCounts
	if o.Data.Chat.Stream {
		if all, err = o.countStream(ctx, progress); err != nil {
			return nil, err
		}
	}
	for i := range o.shards {
		all.merge(&o.shards[i].Roles)
	}
	for role, count := range all {
		if count != (RoleCount{}) {
			t.Roles[chat.Role(role)] = count
		}
	}
	return t, nil
}

// padding returns the tokens of padding: at the examples' ends, and between those of packed rows.
func (o *Observations) padding() int64 {
	if o.IsStream() && !o.marksPadding() {
		return 0 // A pad id at a cut is a separator that shares it.
	}
	return o.total(paddingTokens) + o.Data.Tokens() - o.examples.Tokens()
}

func (o *Observations) marksPadding() bool {
	return slices.ContainsFunc(o.Data.Shards, (*dataset.Shard).MarksPadding)
}

// IsStream reports whether the samples are equal cuts of one stream, as a writer
// that joins documents and then splits them leaves them. Separators then fall
// anywhere in a row, while those of truncated documents stay at its ends.
func (o *Observations) IsStream() bool {
	if o.Data.Chat != nil {
		return o.Data.Chat.Stream
	}
	if o.Data.Packed() || !analysis.MostlyOneLength(o.Data) {
		return false
	}
	var separators int64
	framing := specialsOf(o.Data.Tokenization)
	for _, token := range o.Counts.Used {
		if token.ID == framing.bos || framing.isEOS(token.ID) {
			separators += token.Count
		}
	}
	documents := o.total(wholeDocuments)
	starting, ending := documents-o.count(lacksBOS), documents-o.count(lacksEOS)
	inside := separators - starting - ending - o.total(paddingTokens)
	return inside > max(starting, ending) && 2*max(starting, ending) < documents
}
