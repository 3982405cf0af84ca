package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/dataset"
)

const (
	invalidLabel    mark = "invalid label"
	invalidOrUnlike mark = "invalid or unlike label"
	labelsShifted   mark = "labels shifted"
	// validLabels counts the trained labels that are in the vocabulary, and unlikeLabels those of them that follow no id.
	validLabels  figure = "valid labels"
	unlikeLabels figure = "unlike labels"
)

// labelsFollowIDs reports whether nearly all labels are their own ids, or the
// next. Those of another task, such as tagging or filling in masks, are not.
func (e *Evidence) labelsFollowIDs() bool { return 5*e.total(unlikeLabels) <= e.total(validLabels) }

var badLabels = Check{
	Code: "bad_labels", Severity: Error,
	Advice: "Make the labels again from the final ids: one for each token, which is that token's id, or -100 to leave it out of the loss.",
	inspect: func(p *pass) inspector {
		invalid, either := p.marker(invalidLabel), p.marker(invalidOrUnlike)
		valid, unlike := p.figure(validLabels), p.figure(unlikeLabels)
		return inspector{labelled: func(x *example) {
			a := &x.agreement
			if x.outline == nil {
				return
			}
			if *valid += a.trained - a.invalid; a.invalid > 0 {
				label := Example{Sample: x.sample, Position: a.firstInvalid, End: a.firstInvalid + 1, IDs: []int64{a.invalidLabel}}
				invalid.add(label)
				either.add(label)
			}
			if differing := a.next + a.unlike; differing > 0 && !a.isShifted() {
				*unlike += differing
				either.at(x.sample, a.firstDiffering, a.firstDiffering+1)
			}
		}}
	},
	judge: judgeLabels,
}

func judgeLabels(ctx context.Context, e *Evidence) (*Finding, error) {
	m := invalidOrUnlike
	if !e.labelsFollowIDs() {
		m = invalidLabel
		e.assume("%s: the labels of another task than predicting the next token, as %s of them differ from their ids",
			e.mask(), percent(e.total(unlikeLabels), e.total(validLabels)))
	}
	var problems []string
	wrong := e.marked(m)
	if wrong != nil {
		what := "differs from its id, though nearly all others agree. The ids were probably changed after the labels were made"
		if ids := wrong.Examples[0].IDs; ids != nil {
			what = fmt.Sprintf("is %d, which is neither -100 nor in the vocabulary. The loss ignores only -100, and fails on any other such label", ids[0])
		}
		problems = append(problems, fmt.Sprintf("In %s, the label of %s %s", e.mask(), wrong.first(), what))
	}
	misfits, said := e.faults("bad_labels")
	if misfits != nil {
		problems = append(problems, said)
	}
	lacking, paths := e.shardsWithoutMask()
	if lacking != nil {
		problems = append(problems, fmt.Sprintf("Other shards have %s, and these do not: %s", e.mask(), listed(paths, ", ")))
	}
	f, err := e.union(ctx, lacking, misfits)
	if err == nil {
		f, err = e.union(ctx, f, wrong)
	}
	if f == nil {
		return nil, err
	}
	fault := "labels that do not fit the ids"
	if misfits == nil && wrong == nil {
		fault, f.Advice = "no labels, so every token there is trained", "Write those shards again with their mask, or keep them as a dataset of their own."
	}
	return f.saying("%s %s. %s.", f.samples("has", "have"), fault, strings.Join(problems, ". "))
}

// shardsWithoutMask returns a finding about the tables that have no mask, though others of their format do, and
// their paths. Formats without columns blend masked and plain sources on purpose.
func (e *Evidence) shardsWithoutMask() (f *Finding, paths []string) {
	masked := slices.IndexFunc(e.Data.Shards, func(s *dataset.Shard) bool { return s.MaskName() != "" && s.Mask.Columns != nil })
	if masked < 0 {
		return nil, nil
	}
	samples := dataset.NewSelection(e.Data.Len())
	for i, s := range e.Data.Shards {
		if s.MaskName() != "" || s.Mask.Lost || s.Samples().Len() == 0 || s.Format != e.Data.Shards[masked].Format {
			continue
		}
		if e.Data.Chat != nil && e.shards[i].Figures[conversations] == 0 {
			e.assume("shards of plain text with no mask, among conversations, are meant to train every token")
			continue
		}
		paths = append(paths, s.Path)
		for sample := range s.Samples().Len() {
			samples.Add(e.Data.FirstSample(i) + sample)
		}
	}
	return findingOf(samples), paths
}

var shiftedLabels = Check{
	Code: "shifted_labels", Severity: Warning,
	Advice: "For Hugging Face's models, store each label under its own token. If your trainer takes shifted labels, give --accept shifted_labels.",
	inspect: func(p *pass) inspector {
		shifted := p.marker(labelsShifted)
		return inspector{labelled: func(x *example) {
			if a := &x.agreement; x.outline != nil && a.isShifted() {
				shifted.at(x.sample, a.firstDiffering, a.firstDiffering+1)
			}
		}}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		f := e.marked(labelsShifted)
		if f == nil || !e.labelsFollowIDs() {
			return nil, nil
		}
		return f.saying("%s the next token's id as each label in %s, first %s. Hugging Face's models shift the labels again, and would learn to skip a token.",
			f.samples("has", "have"), e.mask(), f.first())
	},
}
