package checks

import (
	"context"
	"slices"

	"laltweb/internal/chat"
)

const (
	trainsPrompt mark = "trains a prompt"
	// A sample that also masks some words cannot be meant to train everything.
	trainsPromptAndMasks mark = "trains a prompt and masks words"
	// maskingConversations counts those that mask some words and train others.
	maskingConversations figure = "masking conversations"
)

var promptTrained = Check{
	Code: "prompt_trained", Severity: Warning,
	Advice: "Make the mask from the same ids that are stored, by the template's markers and not by the length of the prompt's text. " +
		"If training on prompts is meant, give --accept prompt_trained.",
	inspect: func(p *pass) inspector {
		all, masking, maskers := p.marker(trainsPrompt), p.marker(trainsPromptAndMasks), p.figure(maskingConversations)
		return inspector{conversation: func(x *example) {
			if x.labels == nil || x.agreement.trained == 0 || x.agreement.invalid > 0 || x.agreement.isShifted() {
				return // Where the labels themselves are wrong, other checks say so.
			}
			masks := slices.ContainsFunc(x.turns, func(turn chat.Turn) bool { return x.masksWords(p.Chat, turn) })
			if masks {
				*maskers++
			}
			for _, turn := range x.turns {
				if !turn.Role.IsPrompt() {
					continue
				}
				if words, ok := x.trainedWords(p.Chat, turn); ok {
					if all.at(x.sample, int64(words.start), int64(words.end)); masks {
						masking.at(x.sample, int64(words.start), int64(words.end))
					}
					return
				}
			}
		}}
	},
	judge: func(_ context.Context, e *Evidence) (*Finding, error) {
		if e.Data.MaskName() == "" {
			return nil, nil
		} else if err := e.needTurns(); err != nil {
			return nil, err
		}
		mostlyMasks := 2*e.total(maskingConversations) > e.total(conversations)
		f := e.markedBy(func(shard int) mark {
			if mostlyMasks || e.Data.Shards[shard].Mask.HidesPrompts {
				return trainsPrompt
			}
			return trainsPromptAndMasks
		})
		if f == nil {
			return nil, nil
		}
		return f.saying("%s the words of a user or system turn trained by %s, first %s, so the model learns to write prompts. "+
			"The mask is probably inverted, out of step with the ids, or made with a template that does not mark the replies.",
			f.samples("has", "have"), e.mask(), f.first())
	},
}
