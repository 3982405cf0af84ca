package order

import (
	"fmt"
	"math"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/order/settings"
	"laltweb/internal/scan"
)

// sftTrainer is TRL's SFTTrainer on rows that are already tokenized. It cuts
// them to max_length, drops those that are left with no label, and hands the
// rest to the Trainer.
type sftTrainer struct {
	*hfTrainer
	maxLength int64
	// knownToDrop says that the version is one that drops rows.
	knownToDrop bool
}

func readSFTTrainer(p *planner) trainer {
	p.Refuse("rebuilds the rows", "packing", "shuffle_dataset")
	p.Refuse("leaves the rows to the script's collator", "dataset_kwargs.skip_prepare_dataset")
	p.Get("truncation_mode").Choice("keep_start")
	// TRL's own numbers are far below those of transformers, so version may be either.
	own, transformers := p.Get("version").Version(), p.Get("transformers_version")
	if !own.Before(3, 0) {
		own, transformers = settings.Newest, p.Get("transformers_version", "version")
	}
	t := &sftTrainer{hfTrainer: readTrainingArguments(p, transformers), maxLength: math.MaxInt64, knownToDrop: !own.Before(1, 10)}
	if limit := p.Get("max_length", "max_seq_length"); !limit.None() {
		t.maxLength = limit.Or(1024).Count()
	}
	return t
}

func (t *sftTrainer) build(b *builder) (loader, error) {
	file := b.Files[0][0]
	b.addSamples(file, t.maxLength)
	if t.maxLength == math.MaxInt64 {
		return t.permute(b, file.Data.Len())
	}
	kept, err := t.labelled(b, file.Data)
	if err != nil {
		return nil, err
	}
	dropped := file.Data.Len() - kept.Len()
	if dropped == 0 {
		return t.permute(b, kept.Len())
	}
	lack := fmt.Sprintf("%d rows of %s have no trained token within max_length", dropped, file.Dataset)
	if !t.knownToDrop {
		return nil, fmt.Errorf("%s, and laltweb does not know whether this version of TRL drops them", lack)
	} else if slices.ContainsFunc(file.Data.Shards, func(s *dataset.Shard) bool { return s.LossMask }) {
		return nil, fmt.Errorf("%s by its %s, and whether TRL drops them depends on how it builds labels; "+
			"replay a copy with a labels column", lack, file.Data.MaskName())
	}
	b.assume("%s, so TRL drops them", lack)
	l, err := t.permute(b, kept.Len())
	if err != nil {
		return nil, err
	}
	samples := slices.Collect(kept.All())
	for _, permutation := range l.permutations {
		for i, row := range permutation {
			permutation[i] = uint32(samples[row])
		}
	}
	return l, nil
}

// labelled returns the rows that have a label among their first maxLength tokens.
func (t *sftTrainer) labelled(b *builder, data *dataset.Dataset) (*dataset.Selection, error) {
	if data.MaskName() == "" {
		return data.Select(b.ctx, dataset.Range{Lo: 1, Hi: math.MaxInt64}, nil, b.Progress)
	}
	kept := dataset.NewSelection(data.Len())
	isLabel := func(label int32) bool { return label != dataset.IgnoredLabel }
	options := scan.Options{Extras: dataset.Extras{Labels: true}, Progress: b.Progress}
	return kept, scan.Walk(b.ctx, scan.Parts(data), options, func() func(*scan.Task) error {
		return func(task *scan.Task) error {
			return task.Blocks(func(block *dataset.Block) error {
				for i := range block.Len() {
					start := int64(block.Starts[i])
					end := min(int64(block.Ends[i]), start+max(t.maxLength-block.Offset, 0))
					if start < end && (block.Labels == nil || slices.ContainsFunc(block.Labels[start:end], isLabel)) {
						kept.Add(task.Base + block.First + int64(i))
					}
				}
				return nil
			})
		}
	})
}
