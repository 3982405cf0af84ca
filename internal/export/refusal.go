package export

import (
	"fmt"
	"math"
	"strings"

	"laltweb/internal/dataset"
)

// A Refusal says why a copy would not be faithful, and what to do instead.
type Refusal struct {
	// Code is format_cannot_hold, nothing_kept, or labels_would_be_lost, which IDsOnly lifts.
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (r *Refusal) Error() string { return r.Detail }

func cannotHold(why string, args ...any) error {
	return &Refusal{"format_cannot_hold", fmt.Sprintf(why, args...)}
}

func wouldLose(why string, args ...any) error {
	return &Refusal{"labels_would_be_lost", fmt.Sprintf(why, args...) + ", or give --ids-only (ids_only=true) to write the ids alone"}
}

func (p *Plan) checkNotEmpty() error {
	switch {
	case p.Len() > 0:
		return nil
	case p.Data.Len() == 0:
		return &Refusal{"nothing_kept", "the dataset has no samples, so the export would be empty"}
	}
	return &Refusal{"nothing_kept", fmt.Sprintf("the filters keep no sample of %d, so the export would be empty; --dry-run shows what each removes", p.Data.Len())}
}

// keepsLabels reports whether there are labels to write.
func (p *Plan) keepsLabels() bool { return !p.IDsOnly && p.Data.MaskName() != "" }

// checkCapacity refuses to lose what training needs, and notes the other columns that are left out.
func (p *Plan) checkCapacity() error {
	if p.IDsOnly {
		if p.Data.Side != "" {
			p.note("only the %s side of each pair is written", p.Data.Side)
		}
		return nil
	}
	holds := p.format.holds
	for _, shard := range p.Data.Shards {
		// A table's columns are copied as they are, usable or not.
		if shard.Mask.Lost && (holds < holdsColumns || shard.Table == nil) {
			return wouldLose("the labels or the mask of %s cannot be used, and the copy would train on every token; laltweb check says why. Mend them", shard.Path)
		}
	}
	switch {
	case holds == holdsColumns:
		return nil
	case p.Data.Side != "":
		return wouldLose("%s holds one sequence a sample, and these are pairs; choose the format %s", p.Format, formatsHolding(holdsColumns))
	case p.Data.Packed():
		return wouldLose("%s cannot hold the boundaries of packed rows; give --unpack, choose the format %s", p.Format, formatsHolding(holdsColumns))
	case holds < holdsMask && p.keepsLabels():
		return wouldLose("%s cannot hold labels or masks, and the data has %s; choose the format %s", p.Format, p.Data.MaskName(), formatsHolding(holdsMask))
	}
	if index, found := p.firstMisfit(); found {
		return wouldLose("sample %d has too few or too many labels, which %s cannot hold; give --exclude bad_labels,bad_mask", index, p.Format)
	}
	var others []string
	for _, field := range p.Data.OtherFields() {
		others = append(others, field.Name)
	}
	if others != nil {
		p.note("%s has no columns, so these are left out: %s", p.Format, strings.Join(others, ", "))
	}
	return nil
}

// firstMisfit returns the first kept sample whose labels or mask are not as long as its ids.
func (p *Plan) firstMisfit() (index int64, found bool) {
	for number, shard := range p.Data.Shards {
		base := p.Data.FirstSample(number)
		for _, run := range shard.Mask.Misfits {
			for index = base + run.First; index < base+run.End; index++ {
				if p.has(index) {
					return index, true
				}
			}
		}
	}
	return 0, false
}

// checkLengths refuses a sample of more than longest tokens.
func (p *Plan) checkLengths(longest int64) error {
	if p.Data.Lengths.Within(dataset.Range{Lo: longest + 1, Hi: math.MaxInt64}).Samples() == 0 {
		return nil
	}
	for index, length := range p.inOrder(shardExtent{samples: p.Len()}) {
		if length > longest {
			return cannotHold("sample %d has %d tokens, and %s holds at most %d in one; leave it out with length, or choose the format jsonl",
				index, length, p.Format, longest)
		}
	}
	return nil
}
