package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"laltweb/internal/analysis/fit"
	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// choiceTokens is how many tokens are tried to choose a tokenizer. The dataset waits for that.
const choiceTokens = 1 << 14

// A tokenizerChoice is what is left to choose from when neither the user nor the files settle the tokenizer.
type tokenizerChoice struct {
	settings Settings
	// nearby are the candidates. With none, the built-in tokenizers are tried.
	nearby []*vocab.Vocabulary
	// obstacle is the note that says why none was taken by name or size.
	obstacle string
}

// newTokenizerChoice returns nil if there is nothing to try. obstacle is the note of [vocab.Library.Find].
func (e *Entry) newTokenizerChoice(settings Settings, headerSize int64, obstacle string) *tokenizerChoice {
	choice := &tokenizerChoice{settings: settings, obstacle: obstacle}
	if obstacle != "" {
		choice.nearby = e.catalog.library.Nearby(e.group.Folder(), headerSize)
	}
	headerless := slices.ContainsFunc(e.group.Members, func(m format.Member) bool { return m.Format == "headerless" })
	if len(choice.nearby) == 0 && (obstacle != "" || !headerless) {
		return nil
	}
	return choice
}

// String names all that the outcome depends on besides the data.
func (c *tokenizerChoice) String() (identity string) {
	if c == nil {
		return ""
	}
	for _, v := range c.nearby {
		identity += v.Identity() + " "
	}
	return identity + c.obstacle
}

// chooseTokenizer gives the entry the candidate that fits the data, and returns what was assumed.
func (e *Entry) chooseTokenizer(ctx context.Context) (assumed []string, err error) {
	c := e.choice
	if c == nil {
		return nil, nil
	}
	trial, err := e.tryTokenizers(ctx)
	if ctx.Err() != nil || storage.IsTransient(err) {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if trial.Name == "" { // Any other failure to read the shard comes again when it is opened, and is reported then.
		return slices.DeleteFunc([]string{c.obstacle}, func(note string) bool { return note == "" }), nil
	}
	var v *vocab.Vocabulary
	why := "of those nearby, it fits the data best"
	if i := slices.IndexFunc(c.nearby, func(v *vocab.Vocabulary) bool { return v.Identity() == trial.Identity }); i >= 0 {
		v = c.nearby[i]
	} else if v, err = e.catalog.library.Builtin(trial.Name); err == nil {
		why = "none was found, and this built-in one fits the data"
	} else {
		return nil, err
	}
	e.Tokenization = c.settings.tokenization(v, e.Tokenization.HeaderVocabSize)
	e.settings = c.settings.forFormat(e.Tokenization)
	return []string{fmt.Sprintf("tokenizer %s: %s, as %s of the tokens survive decoding and encoding; --tokenizer overrides it",
		v.Name, why, fit.Percent(trial.Share))}, nil
}

// tryTokenizers judges by the first shard that has any bytes, so that all parts of a job agree.
func (e *Entry) tryTokenizers(ctx context.Context) (fit.Trial, error) {
	first := slices.IndexFunc(e.group.Members, func(m format.Member) bool { return m.Err == nil && m.Files[0].Size() > 0 })
	if first < 0 {
		return fit.Trial{}, nil
	}
	members := e.group.Members[first : first+1]
	opener := format.Opener{Settings: e.settings, Cache: e.catalog.cache, Progress: new(dataset.Progress)}
	opener.Settings.SeqLen = choiceTokens // A stream is cut without being read, as its separator is not known yet.
	key := fmt.Sprintf("choice %s %+v %s", members[0].Identity(), opener.Settings, e.choice)
	return storage.Remember(e.catalog.cache.For(members[0].Files), key, func() (trial fit.Trial, err error) {
		plan, err := opener.Plan(ctx, members)
		if err != nil {
			return trial, err
		}
		shards, err := opener.Open(ctx, members, plan)
		if err != nil {
			return trial, err
		}
		sample, err := fit.Draw(ctx, dataset.New(shards, e.Tokenization), choiceTokens)
		if err != nil {
			return trial, err
		} else if len(e.choice.nearby) > 0 {
			return sample.Best(e.choice.nearby)
		}
		return sample.Builtin(e.catalog.library)
	})
}

// Tokenizers returns where to look for the tokenizer that made the data, should the one in use not fit.
func (e *Entry) Tokenizers() (library *vocab.Library, nearby []*vocab.Vocabulary) {
	return e.catalog.library, e.catalog.library.Nearby(e.group.Folder(), 0)
}
