package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Ids are laid out as Llama's are: three special tokens, 256 bytes, then text.
const (
	unk, bos, eos = 0, 1, 2
	firstByte     = 3
	firstText     = firstByte + 256
)

// A model is a byte-pair vocabulary. Of two merges, that with the lower id goes first.
type model struct {
	pieces []string
	ids    map[string]int64
}

// wordPattern matches what a piece may not reach out of.
var wordPattern = regexp.MustCompile(`(?s)▁?\pL+|▁?[^▁]|▁`)

// words spells each word of text as single characters.
func words(text string) (words [][]string) {
	for _, word := range wordPattern.FindAllString(strings.ReplaceAll(" "+text, " ", "▁"), -1) {
		words = append(words, strings.Split(word, ""))
	}
	return words
}

// train merges the commonest pair until there are size pieces. Emoji and
// rareCharacter get no piece, and so fall back to their bytes.
func train(sentences []string, size int) *model {
	m := &model{ids: map[string]int64{}}
	m.add("<unk>", "<s>", "</s>")
	for value := range 256 {
		m.add(fmt.Sprintf("<0x%02X>", value))
	}
	corpus := words(strings.Join(sentences, " "))
	for _, char := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(corpus...)))) {
		if len(char) < utf8.UTFMax && char != rareCharacter {
			m.add(char)
		}
	}
	for len(m.pieces) < size {
		m.add(m.commonestPair(corpus))
		for i, word := range corpus {
			corpus[i] = m.merge(word)
		}
	}
	return m
}

func (m *model) add(pieces ...string) {
	for _, piece := range pieces {
		m.ids[piece] = int64(len(m.pieces))
		m.pieces = append(m.pieces, piece)
	}
}

func (m *model) has(piece string) bool { return m.ids[piece] >= firstText }

func (m *model) commonestPair(corpus [][]string) string {
	counts := map[string]int{}
	for _, word := range corpus {
		for i := range len(word) - 1 {
			if m.has(word[i]) && m.has(word[i+1]) {
				counts[word[i]+word[i+1]]++
			}
		}
	}
	return slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], len(a)-len(b), strings.Compare(a, b))
	})
}

// merge joins neighbours for as long as they make a piece, as SentencePiece does.
func (m *model) merge(word []string) []string {
	for {
		at, best := -1, ""
		for i := range len(word) - 1 {
			if pair := word[i] + word[i+1]; m.has(pair) && (at < 0 || m.ids[pair] < m.ids[best]) {
				at, best = i, pair
			}
		}
		if at < 0 {
			return word
		}
		word = slices.Replace(word, at, at+2, best)
	}
}

// sample encodes text between BOS and EOS.
func (m *model) sample(text string) []int64 {
	ids := []int64{bos}
	for _, word := range words(text) {
		for _, piece := range m.merge(word) {
			if m.has(piece) {
				ids = append(ids, m.ids[piece])
				continue
			}
			for _, value := range []byte(piece) {
				ids = append(ids, firstByte+int64(value))
			}
		}
	}
	return append(ids, eos)
}

func (m *model) samples(texts []string) (samples [][]int64) {
	for _, text := range texts {
		samples = append(samples, m.sample(text))
	}
	return samples
}
