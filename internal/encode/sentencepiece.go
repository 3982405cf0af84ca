package encode

import (
	"bytes"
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
}

func newSentencePieceNormalizer(step *vocab.Step, model *vocab.Model) (normalizer, error) {
	rule, err := vocab.ParseCharsMap(step.CharsMap)
	n := &sentencePieceNormalizer{SpaceRules: step.Spaces, rule: rule, userDefined: userDefined(model), space: " "}
	if n.Escape {
		n.space = metaspace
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
		if afterSpace && n.RemoveExtra {
			kept = bytes.TrimLeft(kept, " ")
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
	if !n.userDefined.isEmpty() {
		if _, size := n.userDefined.longest(text); size > 0 {
			return append(dst, text[:size]...), text[size:]
		}
	}
	if replacement, size := n.rule.Longest(text); size > 0 {
		return append(dst, replacement...), text[size:]
	}
	_, size := utf8.DecodeRuneInString(text)
	return append(dst, text[:size]...), text[size:]
}
