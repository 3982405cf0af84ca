package encode

import (
	"slices"
	"unicode/utf8"

	"laltweb/internal/vocab"
)

// A unigram model cuts a word into the pieces whose scores have the highest sum, by Viterbi's algorithm.
type unigram struct {
	*pieces
	trie *trie
	// scores are by id.
	scores       []float64
	unknownScore float64
	// isSentencePiece is set for that library's arithmetic. It keeps its sums in float32, which decides near ties.
	isSentencePiece bool
}

// The scores that both libraries give to an unknown character, below the lowest, and SentencePiece to a user-defined piece.
const unknownPenalty, userDefinedPenalty = 10, 0.1

// A latticeNode is the last piece of the best path up to some byte.
type latticeNode struct {
	sum float64
	// id is absent for an unknown character. length is 0 until a path is found.
	id, length int32
}

func newUnigram(m *vocab.Model) *unigram {
	u := &unigram{pieces: newPieces(m), isSentencePiece: m.Type == vocab.SentencePieceUnigram}
	var keys []trieKey
	var normalScores []float64
	for _, piece := range m.Pieces {
		if isSpelledByText(piece.Type) && piece.Type != vocab.UnusedPiece {
			keys = append(keys, trieKey{piece.Text, int32(piece.ID)})
		}
		if piece.Type <= vocab.NormalPiece {
			normalScores = append(normalScores, piece.Score)
		}
	}
	lowest, highest := 0.0, 0.0
	if len(normalScores) > 0 {
		lowest, highest = slices.Min(normalScores), max(0, slices.Max(normalScores))
	}
	u.trie, u.unknownScore = newTrie(keys), u.rounded(lowest-unknownPenalty)
	for _, piece := range m.Pieces {
		if piece.Type == vocab.UserDefinedPiece {
			piece.Score = u.rounded(float64(len(piece.Text))*highest) - userDefinedPenalty
		}
		u.scores = append(u.scores, make([]float64, max(0, int(piece.ID)+1-len(u.scores)))...)
		u.scores[piece.ID] = piece.Score
	}
	return u
}

func (u *unigram) rounded(sum float64) float64 {
	if u.isSentencePiece {
		return float64(float32(sum))
	}
	return sum
}

func (u *unigram) encode(w *workspace, word string) { w.recall(word, u.cut) }

func (u *unigram) cut(w *workspace, word string) {
	w.lattice = append(w.lattice[:0], make([]latticeNode, len(word)+1)...)
	u.fill(w.lattice, word)

	// The path is found from its end, so its ids are reversed afterwards.
	first := len(w.ids)
	isUnknown := func(node latticeNode) bool { return node.id == absent || int64(node.id) == u.unknown }
	for end := len(word); end > 0; {
		start := end
		for start > 0 && isUnknown(w.lattice[start]) {
			start -= int(w.lattice[start].length)
		}
		if start == end {
			w.ids, end = append(w.ids, int64(w.lattice[end].id)), end-int(w.lattice[end].length)
			continue
		}
		run := len(w.ids)
		wordLevel{u.pieces}.encode(w, word[start:end])
		slices.Reverse(w.ids[run:])
		end = start
	}
	slices.Reverse(w.ids[first:])
}

// fill finds the best path to the end of each character. Of equal sums, the path with the longer last piece wins.
func (u *unigram) fill(lattice []latticeNode, word string) {
	for start := 0; start < len(word); {
		_, size := utf8.DecodeRuneInString(word[start:])
		before, known := lattice[start].sum, false
		offer := func(id int32, length int, sum float64) {
			if best := &lattice[start+length]; best.length == 0 || sum > best.sum {
				*best = latticeNode{u.rounded(sum), id, int32(length)}
			}
		}
		var node int32
		for length := 1; start+length <= len(word); length++ {
			if node = u.trie.child(node, word[start+length-1]); node == absent {
				break
			} else if id := u.trie.values[node]; id != absent {
				offer(id, length, before+u.scores[id])
				known = known || length == size
			}
		}
		if !known {
			offer(absent, size, u.rounded(before+u.unknownScore))
		}
		start += size
	}
}
