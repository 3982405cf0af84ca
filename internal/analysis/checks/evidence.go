package checks

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/analysis/embedding"
	"laltweb/internal/analysis/fit"
	"laltweb/internal/dataset"
	"laltweb/internal/vocab"
)

// Evidence is what the checks judge. It is for one goroutine.
type Evidence struct {
	*Observations
	// Duplicates is called only if the samples are documents.
	Duplicates func(context.Context) (*duplicates.Duplicates, error)
	Embedding  embedding.Embedding
	// Tokenizers are tried where the dataset's own does not fit. It may be nil.
	Tokenizers fit.AtHand
	// Leaks judges leaked_sample, which takes other datasets. It is nil if there is none to check against.
	Leaks LeakJudge

	assumed []string
}

// assume tells the user of something that a check let pass.
func (e *Evidence) assume(format string, args ...any) {
	if guess := fmt.Sprintf(format, args...); !slices.Contains(e.assumed, guess) {
		e.assumed = append(e.assumed, guess)
	}
}

func (e *Evidence) needDocuments() error {
	switch unit := analysis.UnitOf(e.Data); unit {
	case dataset.Document:
		return nil
	case dataset.Window:
		return CannotRun("judges documents, and these samples are windows; --separator cuts a stream into documents")
	default:
		return CannotRun(fmt.Sprintf("judges documents, and these samples are %ss", unit))
	}
}

// needEOS returns why a check of how replies end cannot run, if it cannot. A chat template knows its own ends.
func (e *Evidence) needEOS() error {
	if e.Data.EOS == vocab.None && e.Data.Chat == nil && e.Data.MaskName() != "" {
		return CannotRun("needs an EOS id: --tokenizer or --eos")
	}
	return nil
}

// needTurns returns why a check of conversations cannot run, if it cannot. A set
// with a tokenizer, no turns and no mask is plain text, in which such a check finds nothing.
func (e *Evidence) needTurns() error {
	switch {
	case e.Data.Vocabulary == nil:
		return CannotRun("needs --tokenizer")
	case e.Data.Chat == nil && e.Data.MaskName() != "":
		return CannotRun("judges conversations, and no chat template was recognized; if there is one, give --chat-template")
	}
	return nil
}

// unjudged yields the examples that are not text.
func (e *Evidence) unjudged() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, shard := range e.examples.Shards {
			for _, run := range shard.Unjudged {
				for sample := run.First; sample < min(run.End, shard.Samples().Len()); sample++ {
					if !yield(e.examples.FirstSample(i) + sample) {
						return
					}
				}
			}
		}
	}
}

// selection returns some examples as a selection.
func (e *Evidence) selection(examples iter.Seq[int64]) *dataset.Selection {
	selected := dataset.NewSelection(e.examples.Len())
	for example := range examples {
		selected.Bitmap().Set(example)
	}
	return selected
}

// judged returns a selection of examples, less those that are not text.
func (e *Evidence) judged(examples *dataset.Selection) *dataset.Selection {
	if !slices.ContainsFunc(e.examples.Shards, func(s *dataset.Shard) bool { return len(s.Unjudged) > 0 }) {
		return examples
	}
	kept := e.selection(examples.All())
	kept.Remove(e.selection(e.unjudged()))
	return kept
}

// inRow turns a place in an example into that place in the sample that holds it.
func (e *Evidence) inRow(place Example) Example {
	if !e.Data.Packed() {
		return place
	}
	if place.Position == NoPosition {
		_, length := e.examples.Span(place.Sample)
		place.Position, place.End = 0, length
	}
	row, start := e.Data.RowOfExample(e.examples, place.Sample)
	place.Sample, place.Position, place.End = row, start+place.Position, start+place.End
	return place
}

// about returns a finding about the samples that hold some examples, or nil if
// there are none. placesIn is given the first such example of each of some samples.
func (e *Evidence) about(ctx context.Context, examples *dataset.Selection, placesIn func(context.Context, []int64) ([]Example, error)) (*Finding, error) {
	f := findingOf(analysis.RowsHolding(e.Data, e.examples, examples))
	if f == nil {
		return nil, nil
	}
	return f.locatedBy(ctx, func(ctx context.Context, rows []int64) ([]Example, error) {
		var firsts []int64
		for _, row := range rows {
			if first, ok := analysis.FirstInRow(e.Data, e.examples, examples, row); ok {
				firsts = append(firsts, first)
			}
		}
		places, err := placesIn(ctx, firsts)
		for i := range places {
			places[i] = e.inRow(places[i])
		}
		return places, err
	})
}
