package query

import (
	"context"
	"fmt"
	"sort"

	"laltweb/internal/analysis/duplicates"
	"laltweb/internal/analysis/similar"
	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// listedMembers is how many of a group's members a list of groups names.
const listedMembers = 100

// A Similarity is the least Jaccard similarity of near-duplicates, or 0 for exact copies.
type Similarity float64

// ParseSimilarity reads the parameter of that name. Empty text is 0.
func ParseSimilarity(text string) (Similarity, error) {
	if text == "" {
		return 0, nil
	}
	share, err := ParseShare(text)
	if err != nil || share < similar.MinSimilarity {
		return 0, invalidf("similarity is %.60q; give a number from %v to 1, such as 0.8", text, similar.MinSimilarity)
	}
	return Similarity(share), nil
}

// Members are some of a group's samples, in order.
type Members struct {
	Indices []int64 `json:"indices"`
	// Spans says where in each sample the member is, if the samples are packed rows.
	Spans []dataset.Span `json:"spans,omitempty"`
}

func membersOf(d, unpacked *dataset.Dataset, examples []int64) Members {
	if !d.Packed() {
		return Members{Indices: examples}
	}
	members := Members{Indices: []int64{}}
	for _, example := range examples {
		row, start := d.RowOfExample(unpacked, example)
		_, length := unpacked.Span(example)
		members.Indices, members.Spans = append(members.Indices, row), append(members.Spans, dataset.Span{Start: start, End: start + length})
	}
	return members
}

// A DuplicateGroup is documents that are equal, or nearly so.
type DuplicateGroup struct {
	Count int64 `json:"count"`
	// Length is that of the first.
	Length     int64   `json:"length"`
	Similarity float64 `json:"similarity,omitzero"`
	Members
}

// A DuplicatePage is some groups, the largest first.
type DuplicatePage struct {
	// Listed counts the groups that can be paged, and Count all.
	Listed, Count, Duplicates int64
	Groups                    []DuplicateGroup
}

func (p *DuplicatePage) add(d, unpacked *dataset.Dataset, g similar.Group) {
	_, length := unpacked.Span(g.Members[0])
	p.Groups = append(p.Groups, DuplicateGroup{g.Count, length, g.Similarity, membersOf(d, unpacked, g.Members)})
}

// Duplicates returns at most limit groups from offset on.
func Duplicates(ctx context.Context, e *catalog.Entry, similarity Similarity, offset, limit int64) (*DuplicatePage, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return nil, err
	}
	if similarity == 0 {
		found, err := exactDuplicates(ctx, e)
		if err != nil {
			return nil, err
		}
		listed := int64(len(found.Groups))
		page := &DuplicatePage{listed, found.GroupCount, found.RepeatedExamples.Len(), []DuplicateGroup{}}
		for _, g := range found.Groups[min(offset, listed):min(offset+limit, listed)] {
			page.add(d, found.Examples, similar.Group{Count: g.Count, Members: g.Samples})
		}
		return page, nil
	}
	found, err := nearDuplicates(ctx, e, similarity)
	if err != nil {
		return nil, err
	}
	page := &DuplicatePage{found.Count, found.Count, found.Duplicates, []DuplicateGroup{}}
	for _, g := range found.Page(offset, limit, listedMembers) {
		page.add(d, found.examples, g)
	}
	return page, nil
}

// GroupMembers pages the group that holds the document at a position of a sample. It also returns the group's size.
func GroupMembers(ctx context.Context, e *catalog.Entry, similarity Similarity, sample, position, offset, limit int64) (Members, int64, error) {
	d, err := e.Wait(ctx)
	if err != nil {
		return Members{}, 0, err
	}
	unpacked := d.Unpacked()
	example, err := exampleAt(d, unpacked, sample, position)
	if err != nil {
		return Members{}, 0, err
	}
	if similarity != 0 {
		found, err := nearDuplicates(ctx, e, similarity)
		if err != nil {
			return Members{}, 0, err
		}
		group := found.Of(example, offset, limit)
		return membersOf(d, unpacked, group.Members), group.Count, nil
	}
	copies, err := compute(ctx, e, fmt.Sprint("copies of ", example), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*dataset.Selection, error) {
		return duplicates.Copies(ctx, resources(e), d, example, progress)
	})
	if err != nil {
		return Members{}, 0, err
	}
	examples := []int64{}
	for rank := offset; rank < min(offset+limit, copies.Len()); rank++ {
		examples = append(examples, copies.At(rank))
	}
	return membersOf(d, unpacked, examples), copies.Len(), nil
}

// exampleAt returns the number of a sample's first example that ends after a position. A negative sample counts from the end.
func exampleAt(d, unpacked *dataset.Dataset, sample, position int64) (int64, error) {
	sample, err := sampleNumber(d, sample)
	if err != nil || !d.Packed() {
		return sample, err
	}
	example := int64(sort.Search(int(unpacked.Len()), func(i int) bool {
		row, start := d.RowOfExample(unpacked, int64(i))
		_, length := unpacked.Span(int64(i))
		return row > sample || row == sample && start+length > position
	}))
	if example < unpacked.Len() {
		if row, _ := d.RowOfExample(unpacked, example); row == sample {
			return example, nil
		}
	}
	return 0, invalidf("sample %d has no example at position %d or after it", sample, position)
}

// nearGroups are the near-duplicates among a dataset's examples.
type nearGroups struct {
	*similar.Groups
	examples *dataset.Dataset
}

func nearDuplicates(ctx context.Context, e *catalog.Entry, similarity Similarity) (nearGroups, error) {
	return compute(ctx, e, fmt.Sprint("near-duplicates ", similarity), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (found nearGroups, err error) {
		found.examples = d.Unpacked()
		found.Groups, err = similar.Find(ctx, sketchResources(e), found.examples, float64(similarity), progress)
		return found, err
	})
}

// Sketch leaves in the cache what each shard contributes to the search for near-duplicates.
func Sketch(ctx context.Context, e *catalog.Entry, similarity Similarity) error {
	_, err := compute(ctx, e, fmt.Sprint("sketch ", similarity), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (struct{}, error) {
		return struct{}{}, similar.Sketch(ctx, sketchResources(e), d.Unpacked(), float64(similarity), progress)
	})
	return err
}

func sketchResources(e *catalog.Entry) similar.Resources {
	return similar.Resources{Cache: e.Catalog().Cache(), Memory: budget.Analyses, ScratchDir: e.Catalog().ScratchDir()}
}
