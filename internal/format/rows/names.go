package rows

import (
	"slices"
	"strings"

	"laltweb/internal/dataset"
)

// These are the names that TRL, LLaMA-Factory, axolotl, NeMo and Megatron-Bridge
// give their columns. In each list, the first that a table has is taken.
const (
	inputIDs      = "input_ids"
	labelsName    = "labels"
	attentionName = "attention_mask"
	// lossMaskName is shifted where the table has startsName too, as NeMo and Megatron-Bridge write it.
	lossMaskName = "loss_mask"
	startsName   = "seq_start_id"
)

var (
	idNames     = []string{inputIDs, "tokens"}
	promptNames = []string{"prompt_ids", "prompt_input_ids"}
	// sideNames have a * for chosen or rejected.
	sideNames = []string{"*_input_ids", "*_ids", "input_ids_*"}
	// completionNames are KTO's, which has one answer a row.
	completionNames = []string{"completion_ids", "answer_input_ids", "completion_input_ids"}

	// A token is trained where all the masks that a table has are 1.
	promptMaskNames = []string{"assistant_masks", "completion_mask"}
	maskNames       = append(slices.Clip(promptMaskNames), lossMaskName)

	// boundaryNames are the columns that divide a packed row. An attention mask may do so too.
	boundaryNames = []struct{ name, role string }{
		{"seq_lengths", roleLengths}, {startsName, roleStarts}, {"position_ids", rolePositions},
	}
)

// namesOf returns the names that one side of a pair may have.
func namesOf(side dataset.Side) (names []string) {
	for _, pattern := range sideNames {
		names = append(names, strings.Replace(pattern, "*", string(side), 1))
	}
	return names
}

// companionOf returns the name of a column that goes with the ids: for
// chosen_input_ids or chosen_ids, labels are chosen_labels.
func companionOf(ids, name string) string {
	if strings.Contains(ids, inputIDs) {
		return strings.Replace(ids, inputIDs, name, 1)
	}
	if side, ok := strings.CutSuffix(ids, "_ids"); ok && (side == string(dataset.Chosen) || side == string(dataset.Rejected)) {
		return side + "_" + name
	}
	return name
}

// IsEssential reports whether a column holds a part of the samples' ids. A row
// that lacks it is damaged, where a mask that cannot be used is only left out.
func IsEssential(name string) bool {
	return slices.Contains(slices.Concat(promptNames, completionNames, namesOf(dataset.Chosen), namesOf(dataset.Rejected)), name)
}

// holdsLabels tells whether the column that --mask-column names has ids and -100, or 1 and 0.
func holdsLabels(name string) bool { return mentions(name, "label") && !mentions(name, "mask") }

// hidesPrompts reports whether a mask's name says that it is there to train answers only.
func hidesPrompts(name string) bool {
	return mentions(name, "assistant", "completion", "response", "answer")
}

// looksLikeMask reports whether a trainer might take a column for a mask.
func looksLikeMask(f dataset.Field) bool {
	return f.Depth == 1 && f.DType != 0 && mentions(f.Name, "mask", "label", "loss", "weight")
}

func mentions(name string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
}
