package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"laltweb/internal/analysis/leaks"
	"laltweb/internal/analysis/leaks/benchmark"
	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/scan"
	"laltweb/internal/storage"
)

// A TestSet is what a dataset is checked against: a benchmark, or another dataset.
type TestSet struct {
	Name string `json:"name"`
	// Kind is "benchmark", "split" or "dataset".
	Kind string `json:"kind"`

	benchmark *catalog.Benchmark
	entry     *catalog.Entry
}

// heldOutSets returns the sets that a dataset is checked against unasked.
func heldOutSets(e *catalog.Entry) (sets []TestSet) {
	for _, b := range e.Benchmarks {
		sets = append(sets, TestSet{Name: b.Name, Kind: "benchmark", benchmark: b})
	}
	for _, split := range e.HeldOut() {
		sets = append(sets, TestSet{Name: split.Name, Kind: "split", entry: split})
	}
	return sets
}

// TestSets returns all that a dataset can be checked against. Of two with one name, the name stands for the first.
func TestSets(e *catalog.Entry) []TestSet {
	sets, named := []TestSet{}, map[string]bool{e.Name: true}
	for _, set := range heldOutSets(e) {
		sets, named[set.Name] = append(sets, set), true
	}
	for _, other := range e.Catalog().Entries() {
		if !named[other.Name] {
			sets = append(sets, TestSet{Name: other.Name, Kind: "dataset", entry: other})
		}
	}
	return sets
}

// FindTestSet returns the benchmark or the dataset of a name, or an [Invalid] error.
func FindTestSet(e *catalog.Entry, name string) (TestSet, error) {
	const mostListed = 10
	var names []string
	for _, set := range TestSets(e) {
		if names = append(names, set.Name); set.Name == name {
			return set, nil
		}
	}
	switch {
	case name == e.Name:
		return TestSet{Name: name, Kind: "dataset", entry: e}, nil
	case len(names) == 0 || len(names) > mostListed:
		return TestSet{}, invalidf("there is no dataset %.80q, and no benchmark of that name from --against", name)
	}
	return TestSet{}, invalidf("there is no dataset or benchmark %.80q; there are: %s", name, strings.Join(names, ", "))
}

// Tag waits for the set, and returns what changes whenever its items may have.
func (s TestSet) Tag(ctx context.Context) (string, error) {
	if s.benchmark != nil {
		return s.benchmark.Identity(), nil
	}
	if _, err := s.entry.Wait(ctx); err != nil {
		return "", fmt.Errorf("%s: %w", s.Name, err)
	}
	return s.entry.Tag(), nil
}

// A LeakReport says which items of a test set occur in a dataset.
type LeakReport struct {
	*leaks.Report
	// Source has the items' numbers and texts.
	Source leaks.Items
	// Caveats say what was not looked at.
	Caveats []string

	sourceBytes int64
}

// Size returns the bytes of memory that the report holds.
func (r *LeakReport) Size() int64 { return r.Report.Size() + r.sourceBytes }

// judgedNone returns why a report that names no leak is no all-clear, or "".
func (r *LeakReport) judgedNone(set TestSet) string {
	if r.TooShort < r.Items {
		return ""
	}
	return fmt.Sprintf("no item of %s has %d distinctive %s, so none could be looked for", set.Name, r.NGram, r.unit())
}

func (r *LeakReport) unit() string {
	if r.ByIDs {
		return "ids"
	}
	return "words"
}

// Leaks looks for a test set's items in the dataset.
func Leaks(ctx context.Context, e *catalog.Entry, set TestSet, options leaks.Options) (*LeakReport, error) {
	tag, err := set.Tag(ctx)
	if err != nil {
		return nil, err
	}
	if options.Threshold == leaks.DefaultThreshold {
		options.Threshold = 0
	}
	key := fmt.Sprintf("leaks %v %s", options, tag)
	return compute(ctx, e, key, func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (_ *LeakReport, err error) {
		r := &LeakReport{}
		if err := r.open(ctx, e, d, set); err != nil {
			return nil, err
		}
		store := scan.Store[*leaks.Report]{Cache: e.Catalog().Cache(), Key: key + " in " + e.Tag()}
		var cached bool
		if r.Report, cached = store.GetDataset(d); !cached {
			if r.Report, err = leaks.Find(ctx, d, r.Source, options, budget.Analyses, progress); err != nil {
				return nil, err
			}
			store.PutDataset(d, r.Report)
		}
		r.addCaveats(e, set)
		return r, nil
	})
}

// open sets the report's Source.
func (r *LeakReport) open(ctx context.Context, e *catalog.Entry, d *dataset.Dataset, set TestSet) error {
	if set.entry != nil {
		other, err := set.entry.Wait(ctx)
		if err == nil {
			r.Source = leaks.ItemsOf(other, d)
		}
		return err
	}
	const leastLimit = 32 << 20
	read, err := (*benchmark.Benchmark)(nil), set.benchmark.Err
	if err == nil {
		read, err = benchmark.Read(ctx, set.benchmark.Files, set.benchmark.Fields, max(budget.Analyses.Limit()/8, leastLimit))
	}
	// Several benchmarks may each have only some of the fields.
	if err == nil && read.Unmatched != nil && len(e.Benchmarks) == 1 {
		err = read.NoSuchField()
	}
	switch {
	case ctx.Err() != nil || errors.Is(err, storage.ErrChanged):
		return errors.Join(ctx.Err(), err)
	case err != nil:
		return invalidf("the benchmark %s cannot be used: %v", set.Name, err)
	case read.Unmatched != nil:
		r.Caveats = append(r.Caveats, fmt.Sprintf("%s has no field %s", set.Name, strings.Join(read.Unmatched, " or ")))
	}
	if unread := slices.Concat(set.benchmark.Unread, read.Unread); unread != nil {
		const mostListed = 5
		if len(unread) > mostListed {
			unread = append(unread[:mostListed], fmt.Sprint(len(unread)-mostListed, " more"))
		}
		r.Caveats = append(r.Caveats, fmt.Sprintf("%s was read without %s, as --against takes only %s", set.Name, english.WordSeries(unread, "and"), benchmark.Formats))
	}
	r.Source, r.sourceBytes = leaks.Texts(read.Items), read.Size()
	return nil
}

func (r *LeakReport) addCaveats(e *catalog.Entry, set TestSet) {
	if why := r.judgedNone(set); why != "" {
		r.Caveats = append(r.Caveats, why)
	} else if r.TooShort > 0 {
		r.Caveats = append(r.Caveats, fmt.Sprintf("%s of %s could not be looked for, with under %d distinctive %s",
			english.Plural(int(r.TooShort), "item", ""), set.Name, r.NGram, r.unit()))
	}
	if r.Doubtful > 0 {
		caveat := fmt.Sprintf("many items of %s repeat %s, which could not be told from an instruction and so did not count",
			set.Name, english.Plural(int(r.Doubtful), "text", ""))
		if set.benchmark != nil {
			caveat += "; to look for repeated questions, name their field alone with --against-field"
		}
		r.Caveats = append(r.Caveats, caveat)
	}
	if r.ByIDs {
		r.Caveats = append(r.Caveats, "for want of a tokenizer, ids were compared, which finds only what was tokenized alike")
	}
	for _, side := range slices.Compact([]*catalog.Entry{e, set.entry}) {
		if side != nil && side.Stats().State == catalog.Damaged {
			r.Caveats = append(r.Caveats, side.Name+" is damaged, and only its intact samples were read")
		}
	}
}
