package vocab

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// Limits on what a file can make us allocate, each far above any real tokenizer.
const (
	maxSize       = 1 << 21
	maxTokenBytes = 1 << 13
	maxFileBytes  = 1 << 28
)

// A small file may not ask for a large table either. It gets these, and more for each of its bytes.
const (
	freeIDs, idsPerByte         = 1 << 18, 1
	freeBytes, textBytesPerByte = 1 << 16, 4
)

// A builder fills a vocabulary. It remembers its first failure, so a parser
// reads straight down and finish checks once.
type builder struct {
	Vocabulary
	// decoder turns pieces, as the file spells them, into bytes.
	decoder decoder
	// prepended is what the normalizer puts before a text, and so before the added tokens that it sees.
	prepended string
	// added has the text of each added or user-defined token, as the file spells it.
	added map[int64]string
	// pipeline is filled too, unless it is nil.
	pipeline *Pipeline
	// settings are those of tokenizer_config.json. afterCompanions is set by a format that needs them.
	settings        classSettings
	afterCompanions func()
	// files hashes the files read so far, and input counts their bytes.
	files xxh3.Hasher
	input int
	err   error
}

func newBuilder(name string) *builder {
	return &builder{Vocabulary: Vocabulary{Name: name, BOS: None, EOS: None, Pad: None, data: []byte(replacement)}, added: map[int64]string{}}
}

func (b *builder) failf(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

// reserve makes room for about that many tokens and bytes.
func (b *builder) reserve(tokens, bytes int) {
	b.tokens, b.data = slices.Grow(b.tokens, min(tokens, maxSize)), slices.Grow(b.data, bytes)
}

// set gives id its bytes, in place of any that it had.
func (b *builder) set(id int64, text []byte, kind Kind) {
	maxID := min(freeIDs+idsPerByte*b.input, maxSize) - 1
	maxBytes := min(freeBytes+textBytesPerByte*b.input, maxFileBytes)
	switch {
	case id < 0 || id > int64(maxID):
		b.failf("token id %d is outside 0 to %d, the range for a file of this size", id, maxID)
	case len(text) > maxTokenBytes:
		b.failf("token %d is longer than the limit of %d bytes", id, maxTokenBytes)
	case len(b.data) > maxBytes:
		b.failf("its tokens add up to more than %d bytes, the limit for a file of this size", maxBytes)
	}
	if b.err != nil {
		return
	}
	for int64(len(b.tokens)) <= id {
		b.tokens = append(b.tokens, missing(Unused))
	}
	b.tokens[id] = token{start: uint32(len(b.data)), length: uint16(len(text)), kind: kind, whole: utf8.Valid(text)}
	b.data = append(b.data, text...)
}

// add is set for an id that must be new.
func (b *builder) add(id int64, text []byte, kind Kind) {
	if b.has(id) {
		b.failf("two tokens have the id %d", id)
	}
	b.set(id, text, kind)
}

// addPiece adds a token as the file spells it.
func (b *builder) addPiece(id int64, piece []byte) {
	if b.err != nil {
		return
	}
	text, kind := b.decoder.decode(piece)
	b.add(id, text, kind)
}

// keepLiteral spares a text from normalization.
func (b *builder) keepLiteral(text string) {
	if text != "" {
		b.literals = append(b.literals, text)
	}
}

func (b *builder) next() int64 { return int64(len(b.tokens)) }

func (b *builder) has(id int64) bool { return b.Kind(id) != Unused && b.Kind(id) != Outside }

// special makes a token special and returns its id, or None if there is no such token.
func (b *builder) special(id int64) int64 {
	if !b.has(id) {
		return None
	}
	b.tokens[id].kind = Special
	return id
}

func (b *builder) finish(identity string) (*Vocabulary, error) {
	if b.err != nil {
		return nil, b.err
	}
	if len(b.tokens) == 0 {
		return nil, errors.New("it holds no tokens")
	}
	for id, t := range b.tokens {
		if t.kind == Special || t.kind == Unknown {
			b.added[int64(id)] = string(b.bytesOf(t))
			b.keepLiteral(string(b.bytesOf(t)))
		}
	}
	v := b.Vocabulary
	v.addedIDs, v.EOSIDs = b.indexAdded(), b.allEOS()
	v.identity, v.dummySpace, v.derived = identity, b.decoder.dummySpace, &derived{}
	v.data = append(v.data, make([]byte, copyWidth)...)
	v.tableHash, v.ByteIDs = b.hashTable(b.Size()), b.byteRun()
	return &v, nil
}

// indexAdded gives a text that several tokens have to the highest id, as an added token overrides a piece.
func (b *builder) indexAdded() map[string]int64 {
	ids := make(map[string]int64, len(b.added))
	for id, text := range b.added {
		ids[text] = max(id, ids[text])
	}
	return ids
}

// allEOS puts EOS before the listed ids, and drops those that repeat or have no token.
func (b *builder) allEOS() (ids []int64) {
	for _, id := range slices.Concat([]int64{b.EOS}, b.EOSIDs) {
		if b.has(id) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (b *builder) byteRun() []int64 {
	isByte := func(t token) bool { return t.kind == Byte }
	first := slices.IndexFunc(b.tokens, isByte)
	if first < 0 {
		return nil
	}
	end := first
	for end < len(b.tokens) && isByte(b.tokens[end]) {
		end++
	}
	if slices.ContainsFunc(b.tokens[end:], isByte) {
		return nil
	}
	return []int64{int64(first), int64(end - 1)}
}

// hashTable hashes the bytes of the first n tokens.
func (b *builder) hashTable(n int) (hash uint64) {
	for _, t := range b.tokens[:n] {
		hash = xxh3.HashSeed(b.bytesOf(t), hash)
	}
	return hash
}
