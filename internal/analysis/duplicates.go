package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// maxGroups is how many of the largest groups are listed.
const maxGroups = 100_000

// A Group is a set of samples with the same ids.
type Group struct {
	Count int64
	// Samples are the first few (see maxListed), in order.
	Samples []int64
}

// Duplicates are a dataset's equal samples. They do not change.
type Duplicates struct {
	// Repeats are the samples that equal an earlier one.
	Repeats *dataset.Selection
	// Groups are the largest (see maxGroups), the earliest first among equals. GroupCount counts all.
	Groups     []Group
	GroupCount int64
}

// A duplicatesRecord is how the cache holds them.
type duplicatesRecord struct {
	Repeats    []packedBitmap
	Groups     []Group
	GroupCount int64
}

// Duplicates finds the samples whose ids are equal. After [Analyzer.Survey] it
// reads no data, unless the cache has lost the hashes.
func (a *Analyzer) Duplicates(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*Duplicates, error) {
	found := &Duplicates{Repeats: dataset.NewSelection(d.Len())}
	key := duplicatesKey(d)
	if record := (duplicatesRecord{}); a.load(key, &record) {
		for _, part := range record.Repeats {
			for sample := range part.samples() {
				found.Repeats.Add(sample)
			}
		}
		found.Groups, found.GroupCount = record.Groups, record.GroupCount
		return found, nil
	}

	rankings := make([]ranking, pool.Workers())
	m := &match{Analyzer: a, progress: progress, own: d, other: dataset.New(nil, d.Tokenization), onOmit: found.Repeats.Add}
	m.found = func(worker int, samples []int64, omitted int64) {
		for _, sample := range samples[1:] {
			found.Repeats.Add(sample)
		}
		rankings[worker].add(Group{int64(len(samples)) + omitted, samples[:min(len(samples), maxListed)]})
	}
	if err := m.run(ctx); err != nil {
		return nil, err
	}
	var all ranking
	for _, r := range rankings {
		all.groups, all.seen = append(all.groups, r.groups...), all.seen+r.seen
	}
	all.cut()
	found.Groups, found.GroupCount = slices.Clone(all.groups), all.seen
	a.store(key, &duplicatesRecord{packSelection(found.Repeats), found.Groups, found.GroupCount})
	return found, nil
}

func duplicatesKey(d *dataset.Dataset) string {
	shards := xxh3.New()
	for _, shard := range d.Shards {
		_, _ = fmt.Fprintf(shards, "%q %d\n", shard.Key, shard.Samples().Len())
	}
	return fmt.Sprintf("%sduplicates %x", keyPrefix, shards.Sum128().Bytes())
}

func packSelection(selection *dataset.Selection) (parts []packedBitmap) {
	const size = 1 << 18
	part, first := newBitmap(size), int64(0)
	for sample := range selection.All() {
		if sample >= first+size {
			parts, first = append(parts, part.pack(first)), sample
			clear(part)
		}
		part.set(sample - first)
	}
	return append(parts, part.pack(first))
}

// A ranking keeps the largest groups that it is shown.
type ranking struct {
	groups []Group
	seen   int64
	// full says that the first maxGroups are sorted, so a group has to beat the last of them.
	full bool
}

func largestFirst(a, b Group) int {
	return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Samples[0], b.Samples[0]))
}

// add copies the group if it keeps it.
func (r *ranking) add(g Group) {
	r.seen++
	if r.full && largestFirst(g, r.groups[maxGroups-1]) > 0 {
		return
	}
	r.groups = append(r.groups, Group{g.Count, slices.Clone(g.Samples)})
	if len(r.groups) == 2*maxGroups {
		r.cut()
	}
}

func (r *ranking) cut() {
	slices.SortFunc(r.groups, largestFirst)
	r.groups, r.full = r.groups[:min(len(r.groups), maxGroups)], len(r.groups) >= maxGroups
}
