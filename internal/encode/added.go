package encode

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// addedTokens finds tokens by their spelling: the leftmost, and of those the longest.
type addedTokens struct {
	tokens []vocab.AddedToken
	trie   *trie
	// starts says which bytes a token starts with.
	starts [256]bool
}

func newAddedTokens(tokens []vocab.AddedToken) *addedTokens {
	a := &addedTokens{tokens: tokens}
	var keys []trieKey
	for i, token := range tokens {
		if token.Content != "" {
			keys, a.starts[token.Content[0]] = append(keys, trieKey{token.Content, int32(i)}), true
		}
	}
	a.trie = newTrie(keys)
	return a
}

// split appends the ids of the added tokens in text, and in turn gives what lies around them to encode.
func (a *addedTokens) split(w *workspace, text string, at position, encode func(string, position)) {
	done := 0
	for i := 0; i < len(text) && len(a.tokens) > 0; i++ {
		if !a.starts[text[i]] {
			continue
		}
		index, length := a.trie.longest(text[i:])
		if length == 0 {
			continue
		}
		token, start, end := &a.tokens[index], i, i+length
		if i = end - 1; token.SingleWord && touchesWord(text[:start], text[end:]) {
			continue
		}
		if token.LStrip && done < start {
			start = done + len(strings.TrimRightFunc(text[done:start], unicode.IsSpace))
		}
		if token.RStrip {
			end = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		if done < start {
			encode(text[done:start], at)
		}
		w.ids, done, at = append(w.ids, token.ID), end, inside
	}
	if done < len(text) {
		encode(text[done:], at)
	}
}

func touchesWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return isWordCharacter(last) || isWordCharacter(next)
}

// isWordCharacter is the \w of Rust's regular expressions.
func isWordCharacter(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control)
}
