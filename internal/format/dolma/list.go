package dolma

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
)

const (
	// maxRow bounds what a small file can inflate to before a row ends.
	maxRow = 1 << 20
	// readSize is worth a round trip.
	readSize = 4 << 20
)

// rows reads a list of documents.
type rows struct {
	csv    *csv.Reader
	budget *io.LimitedReader
}

func openRows(compressed io.Reader) (*rows, error) {
	text, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, err
	}
	r := &rows{budget: &io.LimitedReader{R: text}}
	r.csv = csv.NewReader(r.budget)
	r.csv.FieldsPerRecord, r.csv.ReuseRecord = -1, true
	return r, nil
}

// next returns where the document that must begin at start ends, and its id if it has one.
func (r *rows) next(start int64) (end int64, id string, err error) {
	first := r.csv.InputOffset() == 0
	r.budget.N = maxRow
	row, err := r.csv.Read()
	switch {
	case r.budget.N == 0:
		return 0, "", fmt.Errorf("its row is over %d bytes long", maxRow)
	case err != nil:
		return 0, "", err
	case len(row) < 2:
		return 0, "", errors.New("its row has no end")
	case first:
		// A list that has been through a spreadsheet or pandas.
		if row[0] = strings.TrimPrefix(row[0], "\ufeff"); strings.EqualFold(row[0], "start") {
			return r.next(start)
		}
	}
	claimed, errStart := strconv.ParseInt(row[0], 10, 64)
	end, errEnd := strconv.ParseInt(row[1], 10, 64)
	if errStart != nil || errEnd != nil || claimed != start || end < start || end > format.MaxTokens {
		return 0, "", fmt.Errorf("its row runs from %.24q to %.24q, but those before it end at token %d", row[0], row[1], start)
	}
	if len(row) > 2 {
		id = row[2]
	}
	return end, id, nil
}

// beginsList reports whether head is the start of a list of documents.
func beginsList(head []byte) bool {
	r, err := openRows(bytes.NewReader(head))
	if err == nil {
		_, _, err = r.next(0)
	}
	return err == nil
}

// readList returns a layout of the documents up to any damage. It also stops at
// one that ends past the token limit, and returns where that ends.
func readList(ctx context.Context, file *storage.File, limit int64) (layout *dataset.Layout, end int64, err error) {
	var index dataset.IndexBuilder
	var ids idPacker
	compressed := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), int(min(file.Size(), readSize)))
	r, err := openRows(compressed)
	if errors.Is(err, gzip.ErrHeader) {
		head, _ := file.Head(64) // The reason is known already. This only names it better.
		if placeholder := storage.CheckNotPlaceholder(file.Name(), head); placeholder != nil {
			return nil, 0, placeholder
		}
	} else if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	for start := int64(0); err == nil; start = end {
		var id string
		if end, id, err = r.next(start); err != nil || end > limit {
			break
		}
		index.Add(end - start)
		ids.add(id)
		if index.Len()%idsPerBlock == 0 && ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
	}
	if storage.IsReadError(err) {
		return nil, 0, err
	}
	layout = &dataset.Layout{Index: index.Finish(), Unit: dataset.Document, Private: ids.finish()}
	if err != nil && !errors.Is(err, io.EOF) {
		layout.Problem = fmt.Sprintf("sample %d cannot be read from the %d bytes of %s (%v); the list is cut short or corrupt",
			layout.Index.Len(), file.Size(), file.Name(), err)
	}
	return layout, end, nil
}
