// Package leaks finds the items of a test set that occur in a dataset. It
// compares words and not ids, so neither the tokenizer, case, spacing nor
// punctuation hides an item. The items' n-grams are indexed, and the dataset is
// scanned once. docs/leaks.md has the rules.
package leaks

import (
	"cmp"
	"context"
	"math"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/budget"
	"laltweb/internal/dataset"
)

// The defaults and the limit of [Options].
const (
	DefaultWords     = 8
	DefaultIDs       = 50
	DefaultThreshold = 0.5
	MaxNGram         = 1000
)

const errTooManyCopies = analysis.Unanswerable("the items occur in more places than fit in memory; raise --memory")

// Options say what counts as a leak. A field that is 0 takes its default.
type Options struct {
	// NGram is the number of words in a row that must be equal.
	NGram int
	// Threshold is the share of a part's words that must lie in such n-grams.
	Threshold float64
}

// A Report says which items occur in a dataset, and where. It does not change.
type Report struct {
	Options
	// ByIDs says that ids were compared, for want of a tokenizer.
	ByIDs bool
	// Items counts all, and TooShort those that could not be judged.
	Items, TooShort int64
	// Doubtful counts the texts that were taken for instructions, and may be questions that many items repeat.
	Doubtful int64
	// Leaks are in the items' order.
	Leaks []Leak
	// Places has the lists that leaks refer to. Equal items share one.
	Places [][]Place
	// Samples counts those that any place is in.
	Samples int64
}

// A Leak is an item that occurs in the dataset.
type Leak struct {
	Item int64
	// Part is the one with the best Score.
	Part  int
	Score float64
	// List is the number of its list in [Report.Places].
	List int
}

// A Place is the tokens from Start up to End of sample Index. A list has one for each sample, in order.
type Place struct {
	Index int64 `json:"index"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Size returns the bytes of memory that the report holds.
func (r *Report) Size() int64 {
	size := 32 * int64(len(r.Leaks))
	for _, places := range r.Places {
		size += 24 * int64(1+cap(places))
	}
	return size
}

// Select returns the samples that the report names, out of n.
func (r *Report) Select(n int64) *dataset.Selection {
	selected := dataset.NewSelection(n)
	for _, places := range r.Places {
		for _, place := range places {
			selected.Add(place.Index)
		}
	}
	return selected
}

// A finder has what all passes over a dataset share.
type finder struct {
	data    *dataset.Dataset
	cuts    cuts
	lexicon *lexicon
	// maxExtents is how many more passages may be named.
	maxExtents int
	// blockTokens lets tests force fragments.
	blockTokens int64
}

// Find looks for the items in d. If their index does not fit the account, it takes them in several passes.
func Find(ctx context.Context, d *dataset.Dataset, items Items, options Options, memory *budget.Account, progress *dataset.Progress) (*Report, error) {
	return (&finder{data: d}).find(ctx, items, options, memory, progress)
}

func (f *finder) find(ctx context.Context, items Items, options Options, memory *budget.Account, progress *dataset.Progress) (*Report, error) {
	report := &Report{Options: options, Items: items.Len()}
	if other, ok := items.(*samples); ok && other.byIDs {
		report.ByIDs, report.NGram = true, cmp.Or(options.NGram, DefaultIDs)
	} else if f.lexicon = newLexicon(f.data.Vocabulary); f.lexicon == nil {
		return nil, analysis.Unanswerable("looking for a benchmark's text needs the dataset's tokenizer, and none was found; give --tokenizer")
	}
	report.NGram, report.Threshold = cmp.Or(report.NGram, DefaultWords), cmp.Or(report.Threshold, DefaultThreshold)

	// Half the account is for the index, and a quarter each for the passages that are named and those that may be.
	maxWords := min(memory.Limit()/2/indexBytesPerWord, math.MaxInt32/2)
	f.cuts, f.maxExtents = cutsOf(f.data), int(max(memory.Limit()/4/extentBytes, 1<<10))
	release, err := memory.Reserve(ctx, min(items.maxWords(), maxWords)*indexBytesPerWord*3/2)
	if err != nil {
		return nil, err
	}
	defer release()

	shared := map[uint64]bool{}
	for first := int64(0); first < items.Len(); {
		x, err := newIndex(ctx, items, first, maxWords, report.Options, shared)
		if err != nil {
			return nil, err
		}
		p := &pass{finder: f, index: x}
		if err := p.run(ctx, progress); err != nil {
			return nil, err
		}
		report.add(p, first)
		first, f.maxExtents = first+int64(len(x.forms)), f.maxExtents-len(p.named)
	}
	report.Samples = report.Select(f.data.Len()).Len()
	return report, nil
}

// add takes in a pass, whose items start at first.
func (r *Report) add(p *pass, first int64) {
	r.Doubtful += p.doubtfulParts()
	named := make([][]extent, len(p.formParts))
	for _, e := range p.named {
		form := p.parts[e.part].form
		named[form] = append(named[form], e)
	}
	// verdicts has each form's best part. Its score is -1 if it has none to judge.
	verdicts := make([]Leak, len(p.formParts))
	for form, parts := range p.formParts {
		best := Leak{Score: -1, List: len(r.Places)}
		for i := range parts {
			if !p.judges(&parts[i]) {
				continue
			}
			if score := p.score(&parts[i], p.occurs); score > best.Score {
				best.Part, best.Score = parts[i].number, score
			}
		}
		if verdicts[form] = best; best.Score >= r.Threshold {
			r.Places = append(r.Places, placesOf(p.data, named[form]))
		}
	}
	for i, form := range p.forms {
		leak := verdicts[form]
		if leak.Item = first + int64(i); leak.Score < 0 {
			r.TooShort++
		} else if leak.Score >= r.Threshold {
			r.Leaks = append(r.Leaks, leak)
		}
	}
}

// placesOf cuts extents at the samples' ends. A sample's place is its first extent, with those that follow closely.
func placesOf(d *dataset.Dataset, extents []extent) (places []Place) {
	const closeTokens = 128
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	var covered int64
	for _, e := range extents {
		for at := max(e.start, covered); at < e.end; at = covered {
			sample, position := d.Locate(at)
			_, length := d.Span(sample)
			place := Place{sample, position, min(position+e.end-at, length)}
			if n := len(places) - 1; n < 0 || places[n].Index != sample {
				places = append(places, place)
			} else if place.Start <= places[n].End+closeTokens {
				places[n].End = place.End
			}
			covered = at + place.End - place.Start
		}
	}
	return places
}
