package parquet

import (
	"context"
	"errors"
	"fmt"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A listIndexer indexes one column chunk of lists, page by page.
type listIndexer struct {
	*columnar.Chunk
	*leaf
	// rows is the number that the row group claims.
	rows    int64
	advance func(bytes int64)

	// hasDictionary says that the chunk's first page is one.
	hasDictionary bool
	// inRow is set while the last of Lengths may still grow.
	inRow bool
}

// index fills in the chunk. After an error it has the intact rows.
func (x *listIndexer) index(ctx context.Context, file *storage.File, group *pq.RowGroup) error {
	x.DType = x.stored
	if x.rows == 0 {
		return nil
	}
	pages, err := openChunk(file, group, x.leaf)
	if err != nil {
		return err
	}
	for pages.left > 0 && ctx.Err() == nil {
		at, known, wasInRow := pages.at, len(x.Lengths), x.inRow
		err := pages.next(x.addPage)
		if err != nil && !columnar.IsUnusable(err) {
			// Nothing of this page counts, nor does a row that may go on in it.
			x.Lengths = x.Lengths[:known]
			if wasInRow {
				x.Lengths = x.Lengths[:known-1]
			}
		}
		if err != nil {
			return fmt.Errorf("the page at byte %d: %w", at, err)
		}
		x.advance(pages.at - at)
	}
	if found := int64(len(x.Lengths)); found != x.rows {
		x.Lengths = nil
		return fmt.Errorf("its pages hold %d rows, but the footer counts %d", found, x.rows)
	}
	return nil
}

// addPage notes a page's rows, and where its values are.
func (x *listIndexer) addPage(stored storedPage) (stop error) {
	page := stored.Page
	if stored.isDictionary {
		return x.addDictionary(page)
	}
	if page.Values, stop = x.addRows(stored.repetitions, stored.definitions, stored.levels); page.Values == 0 {
		return stop
	}
	if err := checkValues(page, x.DType, x.hasDictionary); err != nil {
		return err
	}
	encoding := pq.Encoding(page.Encoding)
	if encoding == pq.Plain && page.Codec == columnar.Uncompressed && x.DType != tensor.Bool {
		x.AddValues(columnar.InFile, page.Offset+page.Skip, page.Values)
		return stop
	}
	if usesDictionary(encoding) {
		page.Dictionary = x.Pages()
	}
	x.AddValues(x.AddPage(page), 0, page.Values)
	return stop
}

var errBadDictionary = errors.New("it is a dictionary that is out of place, or not plainly encoded")

func (x *listIndexer) addDictionary(page columnar.Page) error {
	if len(x.Lengths) > 0 || x.Pages() > 0 || x.DType == tensor.Bool || page.Encoding != int64(pq.Plain) {
		return errBadDictionary
	}
	if err := checkValues(page, x.DType, false); err != nil {
		return err
	}
	x.AddPage(page)
	x.hasDictionary = true
	return nil
}
