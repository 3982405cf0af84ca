package dataset

import (
	"slices"
	"strings"
)

// A Mask says where a shard's labels come from. Whatever the writer stored,
// blocks and samples get one column of labels, in which a token is trained
// unless its label is [IgnoredLabel]. With [Columns.LossMask] set they are
// derived, and so equal the ids where they are not ignored.
type Mask struct {
	// Columns names the table's columns that the labels come from.
	Columns []string `json:",omitempty"`
	// Shifted says that entry i of the stored mask governs token i+1. Labels arrive realigned.
	Shifted bool `json:",omitempty"`
	// HidesPrompts says that the mask exists to keep prompts from being trained.
	// Without it, training on every token is a choice.
	HidesPrompts bool `json:",omitempty"`
	// Lost says that labels or a mask are stored but could not be used, so only a copy of the stored columns is whole.
	Lost bool `json:",omitempty"`
	// Misfits are the samples, in order, that have too few or too many labels.
	// Theirs arrive cut, or filled up with [IgnoredLabel], and no check should judge them.
	Misfits []Run `json:",omitempty"`
}

// MaskName returns what users call the source of the shard's labels, or "" if it has none.
func (s *Shard) MaskName() string {
	switch {
	case s.Labels.Source == nil:
		return ""
	case len(s.Mask.Columns) > 0:
		return strings.Join(s.Mask.Columns, " and ")
	case s.LossMask:
		return "loss_mask"
	}
	return "labels"
}

// MaskName returns that of the first shard that has labels, or "".
func (d *Dataset) MaskName() string {
	for _, shard := range d.Shards {
		if name := shard.MaskName(); name != "" {
			return name
		}
	}
	return ""
}

// A BadMask is the first value in a sample, or in a fragment, that a mask cannot have.
type BadMask struct {
	// Sample is the number in the shard, and Position counts from the whole sample's start.
	Sample, Position int64
	Value            int32
	// Attention tells the attention mask from the loss mask.
	Attention bool
}

// findBadMasks notes the values of a loss mask that are neither 0 nor 1. An
// attention mask may also number the examples 1, 2, 3 and so on.
func (b *Block) findBadMasks(mask []int32, attention bool) {
	var seen int32
	for _, value := range mask {
		seen |= value
	}
	if seen&^1 == 0 {
		return
	}
	for i := range b.Len() {
		values := mask[b.Starts[i]:b.Ends[i]]
		var highest int32
		if attention && len(values) > 0 && (b.Offset > 0 || b.shard.unpacked) {
			highest = values[0] // The count began before this block or sample did.
		}
		at := slices.IndexFunc(values, func(value int32) bool {
			if attention && value == highest+1 {
				highest = value
			}
			return value != 0 && value != max(highest, 1)
		})
		if at >= 0 {
			b.BadMasks = append(b.BadMasks, BadMask{b.First + int64(i), b.Offset + int64(at), values[at], attention})
		}
	}
}

// applyLossMask turns a mask into labels, in place.
func applyLossMask[T int32 | int64](mask, ids []T) {
	for i, trained := range mask {
		if mask[i] = ids[i]; trained == 0 {
			mask[i] = IgnoredLabel
		}
	}
}
