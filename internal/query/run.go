package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/order"
	"laltweb/internal/storage"
)

// The keys of a run's jobs, which are both started and peeked at.
const (
	replayKey  = "replay"
	summaryKey = "summary"
)

// A Replay is a run whose order is known.
type Replay struct {
	*order.Run
	version *catalog.Run
	// entries has the dataset of each source.
	entries []*catalog.Entry
}

func replayJob(r *catalog.Run) jobs.Job[*Replay] {
	return jobs.Job[*Replay]{Key: replayKey, Keep: true, Work: func(ctx context.Context, progress *dataset.Progress) (*Replay, error) {
		resources, err := r.Resources(ctx)
		if err != nil {
			return nil, err
		}
		// The orders of all runs are kept, and together take no more than one analysis may.
		resources.Memory, resources.Progress = budget.Analyses.Limit(), progress
		for _, other := range r.Catalog().Runs() {
			if replay, ok := KnownReplay(other); ok {
				resources.Memory -= replay.Size()
			}
		}
		replay := &Replay{version: r}
		if replay.Run, err = r.Plan.Build(ctx, resources); err != nil {
			return nil, asRefusal(ctx, err)
		}
		entries := r.Entries()
		for _, source := range replay.Sources {
			replay.entries = append(replay.entries, entries[slices.IndexFunc(entries, func(e *catalog.Entry) bool { return e.Name == source.Name })])
		}
		if r.Builtin != nil {
			replay.Assumed = []string{r.Builtin.Note}
		}
		return replay, nil
	}}
}

// asRefusal marks an error that asking again will not cure.
func asRefusal(ctx context.Context, err error) error {
	if ctx.Err() != nil || storage.IsReadError(err) || errors.Is(err, storage.ErrChanged) {
		return err
	}
	return analysis.Unanswerable(err.Error())
}

// ReplayOf works out a run's order, once. It reads no tokens, but for TRL's labels.
func ReplayOf(ctx context.Context, r *catalog.Run) (*Replay, error) {
	return replayJob(r).Do(ctx, r.Scope)
}

// KnownReplay returns a run's order if it has been worked out. It starts nothing.
func KnownReplay(r *catalog.Run) (*Replay, bool) {
	return jobs.Job[*Replay]{Key: replayKey}.Peek(r.Scope)
}

// Tag is equal for replays that give the same answers. The notes tell whether cached indexes were followed.
func (r *Replay) Tag() string {
	return r.version.Revision + r.findingsTag() + strings.Join(r.Assumed, "\n")
}

// A RunSummary says what a run draws from each of its sources. Numbers are null until its order is known.
type RunSummary struct {
	Name     string `json:"name"`
	Revision string `json:"revision"`
	Trainer  string `json:"trainer"`
	// State is pending, ready or failed.
	State     string      `json:"state"`
	Problem   *string     `json:"problem"`
	FirstStep int64       `json:"first_step"`
	Steps     *int64      `json:"n_steps"`
	Tokens    *int64      `json:"n_tokens"`
	Sources   []RunSource `json:"sources"`
	Assumed   []string    `json:"assumed"`
}

// A RunSource is one dataset's part in a run.
type RunSource struct {
	Dataset string   `json:"dataset"`
	Weight  *float64 `json:"weight"`
	// Tokens are those drawn, and Held those that the run may draw from.
	Tokens *int64   `json:"n_tokens"`
	Held   *int64   `json:"n_tokens_held"`
	Epochs *float64 `json:"epochs"`
}

// PendingSummary returns what is known of a run without its order.
func PendingSummary(r *catalog.Run) *RunSummary {
	s := &RunSummary{
		Name: r.Name, Revision: r.Revision, Trainer: r.Plan.Trainer, State: "pending", FirstStep: r.Plan.First,
		Sources: []RunSource{}, Assumed: []string{},
	}
	for _, e := range r.Entries() {
		s.Sources = append(s.Sources, RunSource{Dataset: e.Name})
	}
	return s
}

// KnownSummary returns a run's summary if it has been worked out, or else the pending one. It starts nothing.
func KnownSummary(r *catalog.Run) *RunSummary {
	if s, ok := (jobs.Job[*RunSummary]{Key: summaryKey}).Peek(r.Scope); ok {
		return s
	}
	return PendingSummary(r)
}

// Summarize counts the tokens that a run draws from each source.
func Summarize(ctx context.Context, r *catalog.Run) (*RunSummary, error) {
	return jobs.Job[*RunSummary]{Key: summaryKey, Keep: true, Work: func(ctx context.Context, progress *dataset.Progress) (*RunSummary, error) {
		replay, err := ReplayOf(ctx, r)
		if err != nil {
			return nil, err
		}
		whole, err := replay.Tally(ctx, replay.First, replay.Last(), 1, nil, progress)
		if err != nil {
			return nil, err
		}
		s := PendingSummary(r)
		s.State, s.Steps, s.Tokens, s.Sources, s.Assumed = "ready", &replay.Steps, new(int64), nil, replay.Assumed
		for i, source := range replay.Sources {
			drawn := whole[0].BySource[i]
			s.Sources = append(s.Sources, RunSource{source.Name, &source.Weight, &drawn, &source.Held, new(float64(drawn) / float64(max(source.Held, 1)))})
			*s.Tokens += drawn
		}
		return s, nil
	}}.Do(ctx, r.Scope)
}

// NotASource is the error of a dataset that a run does not read.
type NotASource struct{ run, dataset string }

func (e NotASource) Error() string {
	return fmt.Sprintf("%.60q is not among the sources of the run %s", e.dataset, e.run)
}

// stepList is a result that knows its size.
type stepList []int64

func (l stepList) Size() int64 { return 8 * int64(len(l)) }

// Seen returns the steps that held any token of a sample. The dataset may be left out if the run has only one.
func (r *Replay) Seen(ctx context.Context, name string, index int64) ([]int64, error) {
	source := slices.IndexFunc(r.Sources, func(s order.Source) bool { return s.Name == name || name == "" && len(r.Sources) == 1 })
	if source < 0 && name == "" {
		return nil, invalidf("the run has %d sources, so name the dataset", len(r.Sources))
	} else if source < 0 {
		return nil, NotASource{r.version.Name, name}
	}
	sample, err := sampleNumber(r.Sources[source].Data, index)
	if err != nil {
		return nil, err
	}
	return jobs.Job[stepList]{Key: fmt.Sprint("seen ", source, sample), Work: func(ctx context.Context, progress *dataset.Progress) (stepList, error) {
		return r.Run.Seen(ctx, source, sample, progress)
	}}.Do(ctx, r.version.Scope)
}
