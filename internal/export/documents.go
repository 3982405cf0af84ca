package export

import (
	"cmp"
	"context"

	"laltweb/internal/dataset"
	"laltweb/internal/format/megatron"
)

// A documentTable is how a Megatron input groups its sequences into documents.
type documentTable struct {
	megatron.Structure
	// continuing marks each sample that is in the same document as the one before it.
	continuing *dataset.Selection
	// empty has, for each document without a sequence, the sample that it comes before.
	empty []int64
}

// sameDocument reports whether two samples, in the file's order, are in one document. With a nil table, none are.
func (t *documentTable) sameDocument(earlier, later int64) bool {
	if t == nil || later <= earlier {
		return false
	}
	for later > earlier && t.continuing.Has(later) {
		later--
	}
	return later == earlier
}

// readDocuments reads the tables of a Megatron input. A sequence that its table leaves out is a document of its own.
func (p *Plan) readDocuments(ctx context.Context) error {
	if p.ownFormat() != "megatron" {
		return nil
	}
	t := &documentTable{Structure: megatron.Structure{Legacy: true}, continuing: dataset.NewSelection(p.Data.Len())}
	for number, shard := range p.Data.Shards {
		if shard.Samples().Len() == 0 {
			continue
		}
		base, previous := p.Data.FirstSample(number), int64(-1)
		structure, err := megatron.ReadStructure(ctx, shard, func(first int64) {
			if first == previous {
				t.empty = append(t.empty, base+first)
			}
			for sample := previous + 1; previous >= 0 && sample < first; sample++ {
				t.continuing.Add(base + sample)
			}
			previous = first
		})
		if err = cmp.Or(shard.Check(), err); err != nil {
			return err
		}
		t.Legacy, t.Modes = t.Legacy && structure.Legacy, t.Modes || structure.Modes
	}
	if p.Len() < p.Data.Len() || p.Shuffle || p.ShardTokens > 0 {
		t.empty = nil // Only a whole copy has a place for them.
	}
	if p.documents = t; p.Format != "megatron" && p.anyShard(holdsSentences) {
		p.note("%s does not record which sentences make up a document", p.Format)
	}
	return nil
}
