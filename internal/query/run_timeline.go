package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/analysis/checks"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/order"
	"laltweb/internal/order/losslog"
	"laltweb/internal/storage"
)

const (
	// maxTimelineCells bounds the bins times the sources.
	maxTimelineCells = 1 << 20
	// maxSpikes is how many of the highest spikes a timeline lists.
	maxSpikes = 100
)

// A Timeline is a stretch of a run, in bins of steps.
type Timeline struct {
	FirstStep int64 `json:"first_step"`
	LastStep  int64 `json:"last_step"`
	// Log is the name of the file with the losses, or nil.
	Log  *string       `json:"log"`
	Bins []TimelineBin `json:"bins"`
	// Spikes are the highest of TotalSpikes, in order of step.
	Spikes      []Spike `json:"spikes"`
	TotalSpikes int     `json:"n_spikes"`
	// Skipped is nil if no findings were asked for.
	Skipped []SkippedCheck `json:"skipped"`
	Assumed []string       `json:"assumed"`
}

// A TimelineBin is some steps in a row.
type TimelineBin struct {
	FirstStep int64 `json:"first_step"`
	LastStep  int64 `json:"last_step"`
	// Loss is the mean of the finite losses logged here. MaxLoss is the highest, logged at PeakStep.
	Loss     *float64 `json:"loss"`
	MaxLoss  *float64 `json:"max_loss"`
	PeakStep *int64   `json:"peak_step"`
	Tokens   int64    `json:"n_tokens"`
	// Sources and Findings count tokens, and leave out the names that have none.
	Sources  map[string]int64 `json:"sources"`
	Findings map[string]int64 `json:"findings"`
	// Flagged counts the tokens of samples that any finding names. It and Findings are nil if none were asked for.
	Flagged *int64 `json:"n_flagged_tokens"`
}

// A Spike is a [losslog.Spike] as the API lists it. Loss is nil where it is not finite.
type Spike struct {
	Step     int64    `json:"step"`
	FromStep int64    `json:"from_step"`
	PeakStep int64    `json:"peak_step"`
	Loss     *float64 `json:"loss"`
	Baseline float64  `json:"baseline"`
}

// A tally is the part of a timeline that the log has no say in.
type tally struct {
	stretches []order.Stretch
	skipped   []SkippedCheck
}

func (t *tally) Size() int64 {
	return int64(len(t.stretches)) * (128 + 8*int64(len(t.stretches[0].BySource)+len(t.stretches[0].ByMark)))
}

// Timeline cuts a range of steps, as far as the run has them, into at most so many bins.
// With findings it waits for the sources' checks. Beyond those it reads no tokens.
func (r *Replay) Timeline(ctx context.Context, steps dataset.Range, bins int64, withFindings bool) (*Timeline, error) {
	first, last := max(steps.Lo, r.First), min(steps.Hi, r.Last())
	if first > last {
		return nil, NoSuchStep{r.CheckStep(steps.Lo)}
	}
	bins = min(bins, last-first+1, max(1, maxTimelineCells/int64(len(r.Sources))))
	counted, err := jobs.Job[*tally]{Key: fmt.Sprint("timeline ", first, last, bins, withFindings, r.findingsTag()), Work: func(ctx context.Context, progress *dataset.Progress) (*tally, error) {
		findings, err := r.findings(ctx, func(int) bool { return withFindings })
		if err != nil {
			return nil, err
		}
		stretches, err := r.Tally(ctx, first, last, bins, findings.marks, progress)
		return &tally{stretches, findings.skipped}, err
	}}.Do(ctx, r.version.Scope)
	if err != nil {
		return nil, err
	}
	log, name, err := lossesOf(ctx, r.version)
	if err != nil {
		return nil, err
	}
	t := &Timeline{FirstStep: first, LastStep: last, Log: name, Assumed: r.disagreements(log)}
	if name != nil && len(log.Points) == 0 {
		t.Assumed = append(t.Assumed, "the log has no losses, so no spike can be found")
	}
	if withFindings {
		t.Skipped = counted.skipped
	}
	for _, stretch := range counted.stretches {
		bin := r.newBin(stretch, withFindings)
		bin.addLosses(log.Between(stretch.First, stretch.Last))
		t.Bins = append(t.Bins, bin)
	}
	t.addSpikes(log.Spikes)
	return t, nil
}

func (r *Replay) newBin(stretch order.Stretch, withFindings bool) TimelineBin {
	bin := TimelineBin{FirstStep: stretch.First, LastStep: stretch.Last, Sources: map[string]int64{}}
	for i, tokens := range stretch.BySource {
		if bin.Tokens += tokens; tokens > 0 {
			bin.Sources[r.Sources[i].Name] = tokens
		}
	}
	if withFindings {
		bin.Findings, bin.Flagged = map[string]int64{}, &stretch.Marked
	}
	for i, tokens := range stretch.ByMark {
		if tokens > 0 {
			bin.Findings[checks.Codes()[i]] = tokens
		}
	}
	return bin
}

func (b *TimelineBin) addLosses(points []losslog.Point) {
	var mean, count float64
	for _, point := range points {
		if !losslog.IsFinite(point.Loss) {
			continue
		}
		count++
		mean += point.Loss/count - mean/count
		if b.MaxLoss == nil || point.Loss > *b.MaxLoss {
			b.Loss, b.MaxLoss, b.PeakStep = &mean, new(point.Loss), new(point.Step)
		}
	}
}

func (t *Timeline) addSpikes(all []losslog.Spike) {
	spikes := slices.DeleteFunc(slices.Clone(all), func(s losslog.Spike) bool { return s.Step < t.FirstStep || s.Step > t.LastStep })
	t.Spikes, t.TotalSpikes = []Spike{}, len(spikes)
	slices.SortStableFunc(spikes, func(a, b losslog.Spike) int { return cmp.Compare(b.Height(), a.Height()) })
	for _, s := range spikes[:min(len(spikes), maxSpikes)] {
		spike := Spike{Step: s.Step, FromStep: s.From, PeakStep: s.Peak.Step, Baseline: s.Baseline}
		if losslog.IsFinite(s.Peak.Loss) {
			spike.Loss = &s.Peak.Loss
		}
		t.Spikes = append(t.Spikes, spike)
	}
	slices.SortFunc(t.Spikes, func(a, b Spike) int { return cmp.Compare(a.Step, b.Step) })
}

// disagreements lists the signs that the log is of another run than the settings describe.
func (r *Replay) disagreements(log *losslog.Log) []string {
	notes := []string{}
	if log.Planned > 0 && log.Planned != r.Steps {
		notes = append(notes, fmt.Sprintf("the log plans %d steps, but the settings give %d; check them, and the number of ranks", log.Planned, r.Steps))
	}
	if outside := len(log.Points) - len(log.Between(r.First, r.Last())); outside > 0 {
		notes = append(notes, fmt.Sprintf("%d of the log's losses lie outside the run's steps, %d to %d, and are left out", outside, r.First, r.Last()))
	}
	return notes
}

// lossesOf returns a run's losses as they are now, and the name of their file. With no file, the log is empty.
func lossesOf(ctx context.Context, r *catalog.Run) (log *losslog.Log, name *string, err error) {
	if r.Builtin != nil {
		return r.Builtin.Losses, new("a made-up log"), nil
	}
	const attempts = 4 // The log of a run under way may grow between being found and being opened.
	for range attempts {
		file, named, findErr := r.LogFile()
		if file == nil {
			return &losslog.Log{}, nil, findErr
		}
		// This waits past any deadline, as each poll would find a longer log and start anew.
		log, err = jobs.Job[*losslog.Log]{Key: "losses " + file.Identity(), Work: func(context.Context, *dataset.Progress) (*losslog.Log, error) {
			return losslog.Read(file.Name(), order.Text(file))
		}}.Do(context.WithoutCancel(ctx), r.Scope)
		if errors.Is(err, losslog.ErrNoLosses) && !named {
			return &losslog.Log{}, nil, nil
		} else if !errors.Is(err, storage.ErrChanged) {
			return log, new(file.Name()), err
		}
	}
	return nil, nil, err
}
