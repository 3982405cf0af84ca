package vocab

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// Mistral's tekken.json is tiktoken's ranks as JSON, with the pattern. The
// special tokens come first, and a rank's id is the rank plus their number.
// Ranks past the vocabulary's size are not used.
type tekkenJSON struct {
	Config struct {
		Pattern  string `json:"pattern"`
		Size     int64  `json:"default_vocab_size"`
		Specials int64  `json:"default_num_special_tokens"`
	} `json:"config"`
	Vocab []struct {
		Rank  int64  `json:"rank"`
		Bytes []byte `json:"token_bytes"`
	} `json:"vocab"`
	Specials []struct {
		Rank int64  `json:"rank"`
		Name string `json:"token_str"`
	} `json:"special_tokens"`
}

// oldTekkenSpecials are those of a file that lists none, which is of version 7 or less.
var oldTekkenSpecials = []string{
	"<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]",
	"[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]",
}

func isTekken(head []byte) bool {
	has := func(key string) bool { return bytes.Contains(head, []byte(key)) }
	return isJSONObject(head) && slices.ContainsFunc([]string{`"default_num_special_tokens"`, `"token_bytes"`, `"is_control"`}, has)
}

func parseTekken(b *builder, data []byte) error {
	var t tekkenJSON
	if err := unmarshal(data, &t); err != nil {
		return err
	}
	specials, ranks := t.Config.Specials, t.Config.Size-t.Config.Specials
	if specials < 0 || ranks <= 0 {
		return errors.New("its config lacks default_vocab_size or default_num_special_tokens")
	} else if ranks > int64(len(t.Vocab)) {
		return fmt.Errorf("its config calls for %d ranks, but it lists %d", ranks, len(t.Vocab))
	}
	for _, token := range t.Vocab[:ranks] {
		b.add(specials+token.Rank, token.Bytes, Text)
	}
	b.setRankedPipeline(t.Config.Pattern) // Mistral's library never finds special tokens in text.

	for _, special := range t.Specials {
		b.add(special.Rank, []byte(special.Name), Special)
	}
	for id := int64(0); id < specials && b.err == nil; id++ {
		if t.Specials == nil && id < int64(len(oldTekkenSpecials)) {
			b.add(id, []byte(oldTekkenSpecials[id]), Special)
		} else if !b.has(id) {
			b.add(id, fmt.Appendf(nil, "<SPECIAL_%d>", id), Special)
		}
	}
	b.assignUsualRoles()
	if unknown := b.named(Special, usualUnknown...); unknown != None {
		b.tokens[unknown].kind = Unknown
	}
	return nil
}
