// Package benchmark reads the items of a test set from files of plain text, as
// people save them: a line an item, JSONL, JSON, CSV, Parquet or Arrow.
package benchmark

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"laltweb/internal/storage"
)

// A field is one text of an item. Its name is a path, such as answers.text, or empty in a format without names.
type field struct{ name, text string }

// readers has the formats that are text, by extension. Any other file has an item on each line.
var readers = map[string]func(text []byte) ([][]field, error){
	".txt": readLines, ".jsonl": readJSONL, ".ndjson": readJSONL, ".jl": readJSONL, ".jsonlines": readJSONL,
	".json": readJSON, ".csv": readCSV, ".tsv": readCSV,
}

var unpackers = map[string]func(io.Reader) (io.Reader, error){
	".gz":  func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	".zst": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
}

// A Benchmark is the items of some files, in order.
type Benchmark struct {
	// Items has each item's texts.
	Items [][]string
	// Unmatched are the fields that were asked for, and that no item has.
	Unmatched []string
	// Fields names all that hold text.
	Fields []string
	// Unread names the columns of bytes, which may be text that its writer did not mark so.
	Unread []string
}

// Size returns the bytes of memory that the benchmark holds.
func (b *Benchmark) Size() (size int64) {
	for _, texts := range b.Items {
		size += 24
		for _, text := range texts {
			size += 16 + int64(len(text))
		}
	}
	return size
}

// Read returns the items of files that together unpack to at most limit bytes.
// It keeps the wanted fields, or all if none is named. Finding no words is an error.
func Read(ctx context.Context, files []*storage.File, wanted []string, limit int64) (*Benchmark, error) {
	b, names := &Benchmark{}, map[string]bool{}
	left, hasWords := allowance{limit, limit}, false
	for _, file := range files {
		items, err := b.readFile(ctx, file, &left)
		if err = cmp.Or(file.Check(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		for _, fields := range items {
			var texts []string
			for _, f := range fields {
				if !names[f.name] && f.name != "" {
					names[f.name], b.Fields = true, append(b.Fields, f.name)
				}
				if len(wanted) == 0 || f.name == "" || slices.ContainsFunc(wanted, func(name string) bool { return picks(name, f.name) }) {
					texts, hasWords = append(texts, f.text), hasWords || strings.ContainsFunc(f.text, unicode.IsLetter)
				}
			}
			b.Items = append(b.Items, texts)
		}
	}
	for _, name := range wanted {
		if len(b.Fields) > 0 && !slices.ContainsFunc(b.Fields, func(path string) bool { return picks(name, path) }) {
			b.Unmatched = append(b.Unmatched, name)
		}
	}
	switch {
	case hasWords:
		return b, nil
	case b.Unmatched != nil:
		return nil, b.NoSuchField()
	}
	return nil, fmt.Errorf("%s holds no text to look for; a tokenized set is checked with --not-leaking or /leaks, and not with --against", files[0].Name())
}

// NoSuchField returns the error for the fields that are Unmatched.
func (b *Benchmark) NoSuchField() error {
	const mostListed = 20
	listed := b.Fields[:min(len(b.Fields), mostListed)]
	return fmt.Errorf("--against-field: no item has text in %.100q; the fields with text are %.100q", b.Unmatched, listed)
}

// picks reports whether a name that the user gave is a run of the steps in a field's path.
func picks(name, path string) bool {
	return strings.Contains(strings.ToLower("."+path+"."), strings.ToLower("."+strings.TrimSpace(name)+"."))
}

// An allowance is the bytes that may still be read.
type allowance struct{ limit, left int64 }

func (a *allowance) spend(bytes int) error {
	if a.left -= int64(bytes); a.left < 0 {
		return fmt.Errorf("the benchmark has over %s of text; raise --memory, or tokenize it and open it as a dataset", humanize.Bytes(uint64(a.limit)))
	}
	return nil
}

func (b *Benchmark) readFile(ctx context.Context, file *storage.File, room *allowance) ([][]field, error) {
	_, extension, compression := splitName(file.Name())
	if open := tables[extension]; open != nil {
		if compression != "" {
			return nil, errors.New("it is compressed; decompress it first")
		}
		table, rows, err := open(file)
		if err != nil {
			return nil, err
		}
		return b.readTable(ctx, table, rows, room)
	}
	stored, err := file.ReadAll(room.limit)
	if err != nil {
		return nil, err
	}
	var in io.Reader = bytes.NewReader(stored)
	if compression != "" {
		if in, err = unpackers[compression](in); err != nil {
			return nil, err
		}
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, xunicode.BOMOverride(transform.Nop)), room.left+1))
	if err = cmp.Or(err, room.spend(len(text)), storage.CheckNotPlaceholder("it", text), checkText(text)); err != nil {
		return nil, err
	}
	if read := readers[extension]; read != nil {
		return read(text)
	}
	return readLines(text)
}

func checkText(text []byte) error {
	if 100*bytes.Count(text, []byte{0}) > len(text) { // Stored ids are full of zero bytes.
		return errors.New("it is not text; --against takes " + Formats + ", and --not-leaking takes a tokenized set")
	}
	line := 1
	for content := range bytes.Lines(text) {
		if !utf8.Valid(content) {
			return fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", line)
		}
		line++
	}
	return nil
}

func readLines(text []byte) (items [][]field, err error) {
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, []field{{text: line}})
		}
	}
	return items, nil
}
