// Package jsonl reads JSON Lines, plain or compressed with gzip or zstd. Each
// line is an object, and a row of a table; package rows says which keys are read.
//
//	{"input_ids": [1, 529, 2], "labels": [-100, 529, 2], "source": "web"}
//
// A byte-order mark, CRLF and blank lines are allowed. A line that is not JSON,
// or whose ids are not integers, is damage: it is named, and the others are served.
package jsonl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"strings"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/rows"
	"laltweb/internal/format/rowwise"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// Name is the format's.
const Name = "jsonl"

const (
	byteOrderMark = "\uFEFF"
	// sniffSize is how far into a .json file its ids may start.
	sniffSize = 64 << 10
)

var (
	fileName = regexp.MustCompile(`(?i)\.(jsonl|ndjson|jsonlines)$|\.(jsonl?|ndjson|jsonlines)\.(gz|gzip|zstd?)$`)
	// idsKey matches the start of a list of ids.
	idsKey = regexp.MustCompile(`"(\w*_ids\w*|tokens)"\s*:\s*\[\s*-?\d`)
)

// Probe takes a file by its extension. It takes a .json, or any file that the user named, if it starts with a line of ids.
func Probe(c *format.Candidate) (*format.Header, error) {
	if !fileName.MatchString(c.File.Name()) {
		if ok, err := startsWithIDs(c); !ok {
			return nil, err
		}
	}
	codec := compressionOf(c)
	if codec == "" {
		if err := storage.CheckTextNotPlaceholder("it", c.Head); err != nil {
			return nil, err
		}
	}
	decode, err := rowwise.Decoder(codec)
	claims := map[string]any{"compression": cmp.Or(codec, "none")}
	return &format.Header{Format: Name, Files: []*storage.File{c.File}, Claims: claims, Reader: NewReader(c.File, decode, "line")}, err
}

func startsWithIDs(c *format.Candidate) (bool, error) {
	start := bytes.TrimSpace(bytes.TrimPrefix(c.Head, []byte(byteOrderMark)))
	if !c.Named && c.Ext() != ".json" || len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return false, nil
	}
	if c.File.Size() > int64(len(c.Head)) && (start[0] == '[' || !bytes.Contains(start, []byte("\n"))) {
		head, err := c.File.Head(sniffSize)
		if err != nil {
			return false, err
		}
		start = bytes.TrimSpace(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	}
	if bytes.HasPrefix(start, []byte("[")) && idsKey.Match(start) {
		return false, format.NotData("one JSON array (save it with one object a line)")
	}
	line, _, _ := bytes.Cut(start, []byte("\n"))
	return idsKey.Match(line), nil
}

// compressionOf goes by the magic, as downloads often unpack a file and keep its name. One too short for that goes by its name.
func compressionOf(c *format.Candidate) string {
	const zstdMagic, zstdSkippable = "\x28\xb5\x2f\xfd", "\x2a\x4d\x18"
	switch extension := strings.TrimPrefix(strings.ToLower(path.Ext(c.File.Name())), "."); {
	case bytes.HasPrefix(c.Head, []byte("\x1f\x8b")):
		return "gzip"
	case bytes.HasPrefix(c.Head, []byte(zstdMagic)), len(c.Head) > 0 && c.Head[0]>>4 == 5 && bytes.HasPrefix(c.Head[1:], []byte(zstdSkippable)):
		return "zstd"
	case len(c.Head) < len(zstdMagic) && !strings.Contains(extension, "json"):
		return extension
	}
	return ""
}

// A reader is a [rows.Reader] that also takes a file with no lines, as one shard among others may be.
type reader struct {
	rows.Reader
	table *table
}

// NewReader reads the JSON Lines that decode makes of a file, or the file's own if that is nil.
// Noun is what messages call a line.
func NewReader(file *storage.File, decode storage.Decoder, noun string) format.Reader {
	t := &table{content: rowwise.Open(file, decode), noun: noun}
	t.firstLines = sync.OnceValues(t.readFirstLines)
	return reader{rows.Reader{Table: t}, t}
}

func (r reader) Index(ctx context.Context, task *format.Task) (*dataset.Layout, error) {
	if _, err := r.table.Fields(); errors.Is(err, errEmpty) {
		const assumed = "a file with no lines is an empty shard, as Spark writes them, and not an unfinished one"
		return &dataset.Layout{Index: &dataset.Index{}, DType: tensor.Int64, Unit: dataset.Document, Assumed: []string{assumed}}, nil
	}
	return r.Reader.Index(ctx, task)
}

func (r reader) Columns(layout *dataset.Layout) (dataset.Columns, error) {
	if layout.Lists == nil {
		return dataset.Columns{}, nil
	}
	return r.Reader.Columns(layout)
}
