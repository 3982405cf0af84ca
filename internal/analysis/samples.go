package analysis

import (
	"sort"

	"laltweb/internal/dataset"
)

// UnitOf returns what the samples are: documents, unless those of some shard are not.
func UnitOf(d *dataset.Dataset) dataset.Unit {
	for _, shard := range d.Shards {
		if shard.Samples().Len() > 0 && shard.Unit != dataset.Document {
			return shard.Unit
		}
	}
	return dataset.Document
}

// HoldsDocuments reports whether the samples are documents. Sentences and windows rightly repeat.
func HoldsDocuments(d *dataset.Dataset) bool { return UnitOf(d) == dataset.Document }

// MostlyOneLength reports whether over half of the samples have the greatest
// length, as rows cut from one stream do. Each batch of a writer leaves one short row.
func MostlyOneLength(d *dataset.Dataset) bool {
	var atLongest int64
	for _, count := range d.Lengths.All() {
		atLongest = count
	}
	return atLongest > 1 && 2*atLongest > d.Len()
}

// MaxWholeSample is the length up to which [WholeSampleBlocks] keeps a sample in one block.
const MaxWholeSample = 4 << 20

// WholeSampleBlocks returns a size of block at which d's samples do not come in
// fragments, or 0 if they do not at the usual size.
func WholeSampleBlocks(d *dataset.Dataset) int64 {
	const shorterThanAnyBlock = 32 << 10
	lengths, _ := d.Lengths.Summary()
	if lengths.Max < shorterThanAnyBlock {
		return 0
	} else if d.Shards[0].Remote() {
		return MaxWholeSample
	}
	return min(lengths.Max, MaxWholeSample)
}

// ExamplesOfRow returns the samples of d's unpacked view that lie in one sample of d.
func ExamplesOfRow(d, unpacked *dataset.Dataset, row int64) (first, end int64) {
	if !d.Packed() {
		return row, row + 1
	}
	firstFrom := func(row int64) int64 {
		return int64(sort.Search(int(unpacked.Len()), func(example int) bool {
			holder, _ := d.RowOfExample(unpacked, int64(example))
			return holder >= row
		}))
	}
	return firstFrom(row), firstFrom(row + 1)
}

// FirstInRow returns the first of some samples of d's unpacked view that lies in one sample of d, if any does.
func FirstInRow(d, unpacked *dataset.Dataset, examples *dataset.Selection, row int64) (example int64, ok bool) {
	for example, end := ExamplesOfRow(d, unpacked, row); example < end; example++ {
		if examples.Has(example) {
			return example, true
		}
	}
	return 0, false
}

// RowsHolding returns the samples of d that hold any of some samples of its unpacked view.
func RowsHolding(d, unpacked *dataset.Dataset, examples *dataset.Selection) *dataset.Selection {
	if !d.Packed() {
		return examples
	}
	rows := dataset.NewSelection(d.Len())
	for example := range examples.All() {
		row, _ := d.RowOfExample(unpacked, example)
		rows.Add(row)
	}
	return rows
}

// ImageID stands for an image in LLaVA's data. It is in no vocabulary, and is no fault where it is masked.
const ImageID = -200

// ImageIDNote tells the user of a dataset that holds a masked [ImageID].
const ImageIDNote = "id -200, where it is masked: LLaVA's placeholder for an image, not an id out of range"

// StreamNote tells the user of a dataset whose samples were found to be cuts of one stream.
const StreamNote = "rows cut from one stream: most have one length, and documents run on from each into the next"
