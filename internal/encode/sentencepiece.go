package encode

import (
	"strings"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// metaspace is how SentencePiece and its imitators spell a space.
const metaspace = "▁"

// userDefined returns the pieces that SentencePiece neither normalizes nor merges.
func userDefined(model *vocab.Model) *trie {
	var keys []trieKey
	for _, piece := range model.Pieces {
		if piece.Type == vocab.UserDefinedPiece {
			keys = append(keys, trieKey{piece.Text, int32(piece.ID)})
		}
	}
	return newTrie(keys)
}

type sentencePieceNormalizer struct {
	vocab.SpaceRules
	rule        vocab.CharsMap
	userDefined *trie
	space       string
	// plain has the ASCII characters that need no look-up where ASCII follows.
	plain [256]bool
}

func newSentencePieceNormalizer(step *vocab.Step, model *vocab.Model) (normalizer, error) {
	rule, err := vocab.ParseCharsMap(step.CharsMap)
	n := &sentencePieceNormalizer{SpaceRules: step.Spaces, rule: rule, userDefined: userDefined(model), space: " "}
	if n.Escape {
		n.space = metaspace
	}
	for b := byte('!'); b <= '~'; b++ {
		n.plain[b] = rule.LeavesASCII(b) && n.userDefined.child(0, b) == absent
	}
	return n.normalize, err
}

func (n *sentencePieceNormalizer) normalize(text string, at position) string {
	whole := at != resuming // Only a whole text has its ends trimmed, and gets the dummy space.
	out := make([]byte, 0, 2*len(text))
	if whole && n.Dummy && !n.DummyTrails {
		out = append(out, n.space...)
	}
	afterSpace, onlySpaces := whole, true
	var normal []byte
	for text != "" {
		normal, text = n.next(normal[:0], text)
		onlySpaces = onlySpaces && n.RemoveExtra && string(normal) == " "
		kept := normal
		for afterSpace && n.RemoveExtra && len(kept) > 0 && kept[0] == ' ' {
			kept = kept[1:]
		}
		for _, b := range kept {
			if afterSpace = b == ' '; afterSpace {
				out = append(out, n.space...)
			} else {
				out = append(out, b)
			}
		}
	}
	result := string(out)
	if !whole {
		return result
	} else if onlySpaces {
		return ""
	}
	for n.RemoveExtra && strings.HasSuffix(result, n.space) {
		result = strings.TrimSuffix(result, n.space)
	}
	if n.Dummy && n.DummyTrails {
		result += n.space
	}
	return result
}

// next appends the normal form of the start of text, and returns the rest.
func (n *sentencePieceNormalizer) next(dst []byte, text string) (_ []byte, rest string) {
	plain := 0
	for plain+1 < len(text) && n.plain[text[plain]] && text[plain+1] < utf8.RuneSelf {
		plain++
	}
	if plain > 0 {
		return append(dst, text[:plain]...), text[plain:]
	}
	if _, size := n.userDefined.longest(text); size > 0 {
		return append(dst, text[:size]...), text[size:]
	}
	if replacement, size := n.rule.Longest(text); size > 0 {
		return append(dst, replacement...), text[size:]
	}
	_, size := utf8.DecodeRuneInString(text)
	return append(dst, text[:size]...), text[size:]
}
