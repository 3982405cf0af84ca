// Package vocab turns token ids into bytes. Whatever file a tokenizer comes in,
// it is reduced at load time to one table from id to bytes. The rest of
// the file, which only an encoder needs, is read on demand as a [Pipeline].
package vocab

import "unicode/utf8"

// None stands for a BOS, EOS or pad token that the tokenizer does not have.
const None = -1

// A Kind says what sort of token an id is.
type Kind uint8

// The kinds of token.
const (
	Text    Kind = iota
	Special      // a control token such as BOS, spelled by its name
	Byte         // one byte of a character that the vocabulary lacks
	Unknown      // the <unk> token
	Unused       // a hole in the table
	Outside      // an id that is not in the vocabulary
)

// String returns the kind's name in the API.
func (k Kind) String() string {
	return [...]string{"text", "special", "byte", "unk", "unused", "unknown"}[k]
}

// Ordinary reports whether the token stands for some of the sample's content.
// The first such token is the one that carries the dummy space.
func (k Kind) Ordinary() bool { return k != Special }

// A Vocabulary is a table from token id to bytes. It is immutable, and shared
// between goroutines.
type Vocabulary struct {
	// Name is the file's base name, or the built-in name.
	Name string
	// Paths are those of the files that it was read from.
	Paths []string
	// BOS, EOS and Pad are ids, or None.
	BOS, EOS, Pad int64
	// EOSIDs are all the ids that end a text: EOS, then the others that generation_config.json lists.
	EOSIDs []int64
	// ByteIDs are the first and last byte-fallback id. It is nil unless they form one run, as is usual.
	ByteIDs []int64

	tokens []token
	// data is U+FFFD, the tokens' bytes, then copyWidth bytes of padding.
	data        []byte
	dummySpace  bool
	normalizers []normalizer
	// literals are the texts that the normalizers never see. None is empty.
	literals []string
	// addedIDs has the special, added and user-defined tokens, by their text.
	addedIDs  map[string]int64
	tableHash uint64
	identity  string
	// source fills a builder from the files again, for [Vocabulary.Pipeline].
	source  func(*builder) error
	derived *derived
}

// A token is a range of a vocabulary's data.
type token struct {
	start  uint32
	length uint16
	kind   Kind
	// whole says that the bytes are valid UTF-8 on their own.
	whole bool
}

// replacement is what an id with no bytes of its own decodes to.
const replacement = string(utf8.RuneError)

// missing returns the token for an id that has no bytes of its own.
func missing(kind Kind) token {
	return token{length: uint16(len(replacement)), kind: kind, whole: true}
}

// Size returns the largest id plus one, added tokens included.
func (v *Vocabulary) Size() int { return len(v.tokens) }

// Identity is a hash of the files' names and contents, so it changes when they
// do and is equal across machines.
func (v *Vocabulary) Identity() string { return v.identity }

// Bytes returns what the id adds to a sample's text, which the caller must not
// modify. A special token adds its name, and an id with no token U+FFFD.
func (v *Vocabulary) Bytes(id int64) []byte { return v.bytesOf(v.token(id)) }

// Piece returns the id's bytes for display, with invalid ones as <0xNN>.
func (v *Vocabulary) Piece(id int64) string {
	return string(appendValid(nil, v.Bytes(id), appendHex))
}

// Kind returns the kind of the id's token.
func (v *Vocabulary) Kind(id int64) Kind { return v.token(id).kind }

// AddedID returns the id of the special or added token that has this text, such
// as "<|im_start|>", or None. It does not find ordinary pieces.
func (v *Vocabulary) AddedID(text string) int64 {
	if id, ok := v.addedIDs[text]; ok {
		return id
	}
	return None
}

// DummySpace reports whether the tokenizer puts a space before the text, so
// that the first ordinary token of a sample loses one leading space.
func (v *Vocabulary) DummySpace() bool { return v.dummySpace }

// SameTokens reports whether both vocabularies give every id the same bytes.
func (v *Vocabulary) SameTokens(other *Vocabulary) bool { return v.tableHash == other.tableHash }

// Fits reports whether a header's vocabulary size describes a tokenizer of the
// given size: it is equal, or rounded up to the next multiple of 64 or 128.
func Fits(headerSize int64, size int) bool {
	roundsUpTo := func(multiple int) bool { return headerSize == int64((size+multiple-1)/multiple*multiple) }
	return roundsUpTo(1) || roundsUpTo(64) || roundsUpTo(128)
}

func (v *Vocabulary) token(id int64) token {
	if uint64(id) >= uint64(len(v.tokens)) {
		return missing(Outside)
	}
	return v.tokens[id]
}

func (v *Vocabulary) bytesOf(t token) []byte {
	end := t.start + uint32(t.length)
	return v.data[t.start:end:end]
}
