package checks

import (
	"context"
	"errors"
	"fmt"

	"laltweb/internal/analysis/fit"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// minTried is the number of tokens below which a few that were cut apart could pass for another tokenizer.
const minTried = 200

// WrongTokenizerCode names the check that reads a sample of its own, apart from the pass.
const WrongTokenizerCode = "wrong_tokenizer"

var wrongTokenizer = Check{
	Code: WrongTokenizerCode, Severity: Warning,
	Advice: "Give --tokenizer the one that made the data. If the model uses this one, tokenize again with it, each text in one call.",
	judge:  judgeTokenizer,
}

func judgeTokenizer(ctx context.Context, e *Evidence) (*Finding, error) {
	if e.Data.Vocabulary == nil {
		return nil, CannotRun("needs --tokenizer")
	}
	judge := fit.NewJudge(e.Data, e.drawing, e.Resources.Cache)
	own, err := judge.Own(ctx)
	if _, cannot := errors.AsType[vocab.CannotEncode](err); cannot {
		return nil, CannotRun(fmt.Sprintf("cannot encode with %v", err))
	}
	switch {
	case own.Refused > own.Tried:
		return nil, CannotRun(fmt.Sprintf("most of the text cannot be encoded with %s; /tokenize says why", e.Data.Vocabulary.Name))
	case err != nil || own.Tried == 0 || own.Share() >= fit.Enough:
		return nil, err
	case own.Tried < minTried:
		return nil, CannotRun(fmt.Sprintf("needs %d tokens of text, and there are %d", minTried, own.Tried))
	}
	cause := "The data was probably made with another tokenizer, or a word at a time"
	if e.Tokenizers != nil {
		other, err := judge.Other(ctx, own, e.Tokenizers)
		if err != nil {
			return nil, err
		} else if other.Name != "" {
			cause = fmt.Sprintf("%s fits: it keeps %s", other.Name, fit.Percent(other.Share))
		}
	}
	f, where := &Finding{Count: 1}, ""
	if own.Section != nil {
		where = " in " + e.describeSection(*own.Section)
		f.Advice = "Other parts of the dataset fit. Check each shard or source by itself, and tokenize again those that do not."
	}
	return f.saying("Only %s of %s tokens tried%s survive decoding and encoding with %s, where its own ids nearly all do. %s.",
		fit.Percent(own.Share()), number(own.Tried), where, e.Data.Vocabulary.Name, cause)
}

// describeSection names the samples and the file that hold some tokens of the examples.
func (e *Evidence) describeSection(tokens dataset.Span) string {
	sampleAt := func(token int64) int64 {
		example, _ := e.examples.Locate(token)
		row, _ := e.Data.RowOfExample(e.examples, example)
		return row
	}
	shard, _ := e.Data.ShardOf(sampleAt(tokens.Start))
	return fmt.Sprintf("samples %d to %d (%s)", sampleAt(tokens.Start), sampleAt(tokens.End-1), e.Data.Shards[shard].Path)
}
