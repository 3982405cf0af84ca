// Package datatrove reads the token files of datatrove, which nanotron trains
// on. Integers are little-endian, and all files but the first are optional.
//
//	NAME.ds           tokens, u16 or u32, with no header
//	NAME.ds.index     for each document a u64: the token at which it ends
//	NAME.ds.loss      for each token a byte: 0 if it is not trained on
//	NAME.ds.metadata  three lines of text, such as "gpt2|2", "12832", "12.8 kT":
//	                  the tokenizer and the bytes in a token, then their count twice
package datatrove

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/flat"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// tokenFile returns the name of the token file that a file is, or is a sidecar of.
func tokenFile(name string) (_ string, ok bool) {
	switch extension := path.Ext(name); strings.ToLower(extension) {
	case ".index", ".loss", ".metadata":
		name = strings.TrimSuffix(name, extension)
	}
	return name, strings.EqualFold(path.Ext(name), ".ds")
}

// Probe recognises a shard by the name of any of its files.
func Probe(c *format.Candidate) (*format.Header, error) {
	name, ok := tokenFile(c.File.Name())
	if !ok {
		return nil, nil
	}
	folder := c.File.Folder()
	r := &reader{tokens: folder.File(name), index: folder.File(name + ".index"), loss: folder.File(name + ".loss")}
	switch {
	case r.tokens == nil && r.index == nil:
		return nil, format.NotData("a datatrove sidecar with no tokens of its own, such as the total of merged files")
	case c.File != cmp.Or(r.tokens, r.index) && !c.Named:
		return nil, format.NotData("a sidecar of " + name)
	}
	described := folder.File(name + ".metadata")
	var err error
	if r.metadata, err = readMetadata(described); err != nil {
		return nil, err
	}
	header := &format.Header{
		Format: "datatrove", Name: name, Files: format.Present(r.tokens, r.index, r.loss, described),
		Claims: r.claims(), Tokenizer: r.tokenizer, Reader: r,
	}
	if r.index == nil {
		header.Reader = &flat.Stream{File: r.tokens, DType: r.dtype, Counted: r.counted, Tokens: r.count, Mask: r.loss}
	}
	return header, nil
}

type reader struct {
	metadata
	// loss is nil when there is none.
	tokens, index, loss *storage.File
}

func (r *reader) Index(ctx context.Context, task *format.Task) (layout *dataset.Layout, err error) {
	documents := r.index.Size() / 8
	last, err := r.lastEnd(documents)
	if err != nil {
		return nil, err
	}
	written := max(last, r.count)
	layout = &dataset.Layout{DType: r.dtype, Unit: dataset.Document}
	if r.dtype == 0 {
		count := flat.Count{Tokens: written, Types: []tensor.DType{tensor.Uint16, tensor.Uint32}}
		if err := flat.ChooseWidth(layout, r.tokens, task.DType, count); err != nil {
			return nil, err
		}
	}
	if strings.HasSuffix(strings.ToLower(r.tokens.Name()), "chunk_shuffled.ds") {
		layout.Unit = dataset.Window
		layout.Assumed = append(layout.Assumed, "samples are fragments of documents: the file's name says that chunks were shuffled")
	}
	width := int64(layout.DType.Size())
	layout.Index, layout.Problem, err = format.IndexTable(ctx, documents, format.TableBlock(r.index),
		func(b *dataset.IndexBuilder, run dataset.Run) (string, error) {
			defer task.Advance(r.tokens.Size() / documents * (run.End - run.First))
			return r.addDocuments(b, run, width, last)
		})
	if err != nil {
		return nil, err
	}
	switch indexed := layout.Index.Tokens(); {
	case layout.Problem != "":
	case r.index.Size()%8 != 0:
		layout.Problem = fmt.Sprintf("sample %d needs %d bytes of %s, but %d are present; the index is cut short",
			documents, 8*(documents+1), r.index.Name(), r.index.Size())
	case indexed < r.count:
		layout.Problem = fmt.Sprintf("%s lists %d tokens of the %d that were written, so sample %d cannot be found; the index is cut short",
			r.index.Name(), indexed, r.count, documents)
	default:
		layout.Faults = append(layout.Faults, format.TrailingBytes(r.tokens, indexed*width,
			"the index does not list them, so it is probably cut short, or files were joined with cat")...)
	}
	flat.AttachMask(layout, r.loss, max(written, layout.Index.Tokens()))
	return layout, nil
}

// lastEnd returns the index's last entry, or 0 if no file could be that long.
func (r *reader) lastEnd(documents int64) (int64, error) {
	head, err := r.index.Head(64)
	if err = cmp.Or(err, storage.CheckNotPlaceholder(r.index.Name(), head)); err != nil || documents == 0 {
		return 0, err
	}
	var end [1]uint64
	err = r.index.ReadFull(tensor.Bytes(end[:]), 8*(documents-1))
	if end[0] > format.MaxTokens {
		return 0, err
	}
	return int64(end[0]), err
}

func (r *reader) addDocuments(b *dataset.IndexBuilder, run dataset.Run, width, last int64) (string, error) {
	// The document before the run says where the run starts.
	ends, release, err := format.ReadTable[uint64](r.index, 0, max(run.First-1, 0), run.End)
	defer release()
	if err != nil {
		return "", err
	}
	var start uint64
	if run.First > 0 {
		start, ends = ends[0], ends[1:]
	}
	room := uint64(r.tokens.Size() / width)
	for i, end := range ends {
		switch sample := run.First + int64(i); {
		case end < start || end > format.MaxTokens:
			return fmt.Sprintf("sample %d starts at token %d but ends at %d according to %s; the index is corrupt there",
				sample, start, end, r.index.Name()), nil
		case end > room:
			return format.PastEnd(r.tokens, sample, end*uint64(width), uint64(last*width)), nil
		}
		b.Add(int64(end - start))
		start = end
	}
	return "", nil
}

func (r *reader) Columns(layout *dataset.Layout) (dataset.Columns, error) {
	return flat.Columns(layout, dataset.Column{Source: r.tokens, DType: layout.DType}, r.loss), nil
}
