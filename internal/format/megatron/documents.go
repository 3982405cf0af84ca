package megatron

import (
	"context"
	"fmt"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
)

// documents is what the document table says. Its documents hold the sequences from first up to last.
type documents struct {
	first, last int64
	// hasSentences is set if any document has several sequences.
	hasSentences bool
	// disorder describes the first entry that is out of order.
	disorder string
}

func (x *index) readDocuments(ctx context.Context) (d documents, err error) {
	if x.fairseq || x.file.Size() < x.size {
		return documents{last: x.sequences}, nil
	}
	err = format.WalkTable(ctx, x.file, x.table, x.entries, format.TableBlock(x.file), func(at int64, entries []int64) bool {
		if at == 0 {
			d.first = min(max(entries[0], 0), x.sequences)
			d.last = d.first
		}
		n, several := ascend(entries, d.last, x.sequences)
		d.hasSentences = d.hasSentences || several
		if n > 0 {
			d.last = entries[n-1]
		}
		if n < len(entries) {
			d.disorder = fmt.Sprintf("entry %d of the document table is %d, outside %d to %d", at+int64(n), entries[n], d.last, x.sequences)
		}
		return d.disorder == ""
	})
	return d, err
}

// describe sets the unit and any fault of a layout that has its index.
func (d documents) describe(layout *dataset.Layout, sequences int64) {
	if d.hasSentences {
		layout.Unit = dataset.Sentence
	}
	if fault, found := documentFault(d.first, d.last, sequences, layout.Index.Len(), d.disorder); found {
		layout.Faults = append(layout.Faults, fault)
	}
}

// ascend returns how many entries rise from previous without passing limit, and whether any step is over 1.
func ascend(entries []int64, previous, limit int64) (n int, several bool) {
	var steps int64
	for i, entry := range entries {
		if entry < previous || entry > limit {
			return i, steps > 1
		}
		steps, previous = steps|(entry-previous), entry
	}
	return len(entries), steps > 1
}

// documentFault reports the sequences that lie outside first to last. Its samples are those among the intact ones.
func documentFault(first, last, sequences, intact int64, disorder string) (fault dataset.Fault, found bool) {
	var parts []string
	if disorder != "" {
		parts = append(parts, disorder)
	}
	for _, run := range []dataset.Run{{End: first}, {First: last, End: sequences}} {
		switch run.End - run.First {
		case 0:
		case 1:
			parts = append(parts, fmt.Sprintf("sequence %d belongs to no document", run.First))
		case 2:
			parts = append(parts, fmt.Sprintf("sequences %d and %d belong to no document", run.First, run.End-1))
		default:
			parts = append(parts, fmt.Sprintf("sequences %d to %d belong to no document", run.First, run.End-1))
		}
		if run.End = min(run.End, intact); run.First < run.End {
			fault.Samples = append(fault.Samples, run)
		}
	}
	fault.Code, fault.Message = "document_table", strings.Join(parts, ", and ")+", as after a bad merge"
	return fault, len(parts) > 0
}

// readModes marks the sequences that are not text. An image is its file's bytes, stored as if they were ids.
func (x *index) readModes(ctx context.Context, layout *dataset.Layout) error {
	if !x.hasModes() {
		return nil
	}
	return format.WalkTable(ctx, x.file, x.size, layout.Index.Len(), format.TableBlock(x.file), func(first int64, modes []int8) bool {
		for i, mode := range modes {
			if mode != 0 {
				layout.Unjudged = dataset.AppendSample(layout.Unjudged, first+int64(i))
			}
		}
		return true
	})
}
