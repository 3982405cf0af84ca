// Package duplicates finds equal samples, within a dataset or between two, by
// their hashes. The hashes are cached by part, and matched in as many
// passes as fit the memory.
//
// What it compares are examples, so it numbers them as the dataset's unpacked
// view does. Outside packed rows, an example is a sample.
package duplicates

import (
	"context"
	"slices"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/scan"
)

// maxGroups is how many of the largest groups are listed.
const maxGroups = 100_000

// A Group is a set of examples with the same ids.
type Group struct {
	Count int64
	// Samples are the first few (see maxListed), in order.
	Samples []int64
}

// Duplicates are a dataset's equal examples. Half of a pair equals another only
// if the other halves are equal too. They do not change.
type Duplicates struct {
	// Examples is the dataset's unpacked view.
	Examples *dataset.Dataset
	// RepeatedExamples are those that equal an earlier one.
	RepeatedExamples *dataset.Selection
	// Repeats are the dataset's samples that hold nothing but repeated examples, so that dropping them loses nothing.
	Repeats *dataset.Selection
	// Groups are the largest (see maxGroups), the earliest first among equals. GroupCount counts all.
	Groups     []Group
	GroupCount int64

	firsts firstPairs
}

// Size returns the bytes of memory that the duplicates hold.
func (d *Duplicates) Size() int64 {
	size := d.RepeatedExamples.Size() + d.Repeats.Size()
	for _, group := range d.Groups {
		size += 32 + 8*int64(len(group.Samples))
	}
	return size
}

// A record is how the cache holds duplicates.
type record struct {
	Repeats    analysis.PackedBitmap
	Groups     []Group
	GroupCount int64
	Firsts     firstPairs
}

// Find returns a dataset's duplicates. After a scan with a [Recorder] it reads
// no data, unless the cache has lost the hashes.
func Find(ctx context.Context, resources analysis.Resources, d *dataset.Dataset, progress *dataset.Progress) (*Duplicates, error) {
	examples := d.Unpacked()
	found := &Duplicates{Examples: examples, RepeatedExamples: dataset.NewSelection(examples.Len())}
	store := scan.Store[record]{Cache: resources.Cache, Key: "duplicates"}
	if cached, ok := store.GetDataset(examples); ok {
		for example := range cached.Repeats.Samples() {
			found.RepeatedExamples.Bitmap().Set(example)
		}
		found.Groups, found.GroupCount, found.firsts = cached.Groups, cached.GroupCount, cached.Firsts
	} else if err := found.match(ctx, source{Resources: resources, bothSides: true, progress: progress}); err != nil {
		return nil, err
	} else if resources.Cache != nil {
		store.PutDataset(examples, record{analysis.PackBitmap(found.RepeatedExamples.Bitmap(), 0), found.Groups, found.GroupCount, found.firsts})
	}
	found.Repeats = WhollyRepeated(d, examples, found.RepeatedExamples)
	return found, nil
}

func (d *Duplicates) match(ctx context.Context, from source) error {
	rankings, firsts := make([]ranking, pool.Workers()), make([]firstPairs, pool.Workers())
	m := &match{source: from, own: d.Examples, other: dataset.New(nil, d.Examples.Tokenization), onOmit: d.RepeatedExamples.Add}
	m.found = func(worker int, equal set) {
		for _, sample := range equal.samples[1:] {
			if d.RepeatedExamples.Add(sample); firsts[worker].wants(sample) {
				firsts[worker].add(Pair{sample, equal.samples[0]})
			}
		}
		rankings[worker].add(Group{int64(len(equal.samples)) + equal.omitted, equal.samples[:min(len(equal.samples), maxListed)]})
	}
	if err := m.run(ctx); err != nil {
		return err
	}
	var all ranking
	for _, r := range rankings {
		all.groups, all.seen = append(all.groups, r.groups...), all.seen+r.seen
	}
	all.cut()
	d.Groups, d.GroupCount, d.firsts = slices.Clone(all.groups), all.seen, mergePairs(firsts)
	return nil
}

// WhollyRepeated returns the samples of d that hold nothing but some repeated examples.
func WhollyRepeated(d, examples *dataset.Dataset, repeated *dataset.Selection) *dataset.Selection {
	if !d.Packed() {
		return repeated
	}
	original := dataset.SelectAll(examples.Len())
	original.Remove(repeated)
	rows := analysis.RowsHolding(d, examples, repeated)
	rows.Remove(analysis.RowsHolding(d, examples, original))
	return rows
}

// Originals returns the first copy of each of some repeated examples.
func (d *Duplicates) Originals(ctx context.Context, resources analysis.Resources, repeated []int64) ([]int64, error) {
	return source{Resources: resources, bothSides: true}.firstMatches(ctx, d.Examples, repeated, d.Examples, d.firsts)
}

// Copies returns all the examples that equal one, itself included.
func Copies(ctx context.Context, resources analysis.Resources, d *dataset.Dataset, example int64, progress *dataset.Progress) (*dataset.Selection, error) {
	examples, from := d.Unpacked(), source{Resources: resources, bothSides: true}
	wanted, err := from.hashesOf(ctx, examples, []int64{example})
	if err != nil {
		return nil, err
	}
	from.progress = progress
	progress.Expect(examples.Len())
	copies := dataset.NewSelection(examples.Len())
	return copies, from.eachWith(ctx, examples, wanted, func(sample int64, _ hash) { copies.Add(sample) })
}

// EqualSides returns the samples of half a pair that equal their other half.
func EqualSides(ctx context.Context, resources analysis.Resources, d *dataset.Dataset) (*dataset.Selection, error) {
	equal := dataset.NewSelection(d.Len())
	return equal, source{Resources: resources, bothSides: true}.walkPairs(ctx, scan.Parts(d), func() func(own, partner hashes, task *scan.Task) {
		return func(own, partner hashes, task *scan.Task) {
			for i := range partner.len() {
				if own.at(i) == partner.at(i) {
					equal.Add(task.Base + task.First + int64(i))
				}
			}
		}
	})
}
