package vocab

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"laltweb/internal/storage"
)

// headSize is how much of a file tells its format. The formats' probes read as
// much, so in a bucket it costs no further request.
const headSize = 1024

// A parser fills a builder from a whole file.
type parser func(b *builder, data []byte) error

// parserFor tells a tokenizer's format by content, or returns nil.
func parserFor(head []byte) parser {
	switch {
	case isSentencePiece(head):
		return parseSentencePiece
	case isLLMC(head):
		return parseLLMC
	case isMetaPickle(head):
		return parseMetaPickle
	case isPieceMap(head):
		return parsePieceMap
	case isTekken(head):
		return parseTekken
	case isJSONObject(head):
		return parseTokenizerJSON
	case isRankFile(head):
		return parseRankFile
	case isPieceList(head):
		return parsePieceList
	case isWordList(head):
		return parseWordList
	}
	return nil
}

// startsWithLines reports whether head is text whose first two lines, empty ones
// aside, are well formed. Token data spells one such line by chance often enough
// that a large folder would lose a shard to it.
func startsWithLines(head []byte, wellFormed func(line []byte) bool) bool {
	text := head[:bytes.LastIndexByte(head, '\n')+1]
	if !utf8.Valid(text) {
		return false
	}
	lines := slices.DeleteFunc(bytes.Split(head, []byte("\n")), func(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 })
	return len(lines) >= 2 && wellFormed(lines[0]) && wellFormed(lines[1])
}

// wrongFile returns an error if head starts what people get in place of a
// tokenizer when a download or an editor goes wrong.
func wrongFile(head []byte) error {
	text := string(bytes.ToLower(bytes.TrimSpace(head)))
	switch {
	case len(head) == 0:
		return errors.New("it is empty")
	case strings.HasPrefix(text, "<!doctype html"), strings.HasPrefix(text, "<html"):
		return errors.New("it is an HTML page, not the file itself; download the raw file")
	}
	return storage.CheckTextNotPlaceholder("it", head)
}

var errNotTokenizer = errors.New("it is not a tokenizer of a known kind: SentencePiece .model or .vocab, " +
	"tokenizer.json, vocab.json, vocab.txt, tiktoken ranks, tekken.json, llm.c's tokenizer or meta.pkl")

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }

func headOf(file *storage.File) ([]byte, error) {
	head, err := file.Head(headSize)
	return withoutBOM(head), err
}

// load reads a tokenizer file and the settings files that go with it.
func load(file *storage.File, companions []*storage.File) (*Vocabulary, error) {
	head, err := headOf(file)
	if err != nil {
		return nil, err
	}
	parse := parserFor(head)
	if parse == nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), cmp.Or(wrongFile(head), file.Check(), errNotTokenizer))
	}

	b := newBuilder(file.Name())
	b.source = func(b *builder) error { return b.readFiles(file, parse, companions) }
	if err := b.source(b); err != nil {
		return nil, err
	}
	v, err := b.finish(fmt.Sprintf("%x", b.files.Sum128().Bytes()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return v, nil
}

func (b *builder) readFiles(main *storage.File, parse parser, companions []*storage.File) error {
	if err := b.readFile(main, parse); err != nil {
		return err
	}
	for _, companion := range companions {
		parse := func(b *builder, data []byte) error { return parseCompanion(b, companion.Name(), data) }
		if err := b.readFile(companion, parse); err != nil {
			return err
		}
	}
	if b.afterCompanions != nil {
		b.afterCompanions()
	}
	if b.err != nil {
		return fmt.Errorf("%s: %w", main.Name(), b.err)
	}
	return nil
}

func (b *builder) readFile(file *storage.File, parse parser) error {
	file.FlushWriters()
	data, err := file.ReadAll(maxFileBytes)
	if err = cmp.Or(err, file.Check()); err != nil {
		return err
	}
	b.Paths, b.input = append(b.Paths, file.Path()), b.input+len(data)
	_, _ = fmt.Fprintf(&b.files, "%q %x\n", file.Name(), xxh3.Hash128(data).Bytes())
	if err := cmp.Or(parse(b, withoutBOM(data)), b.err); err != nil {
		return fmt.Errorf("%s: %w", file.Name(), cmp.Or(wrongFile(data[:min(len(data), headSize)]), err))
	}
	return nil
}
