package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// maxHeaderSize is ample for a page of numbers, whose statistics are short.
const maxHeaderSize = 1 << 10

// oldDictionary is what files of version 1.0 call the encodings of both a dictionary and its indices.
const oldDictionary = pq.PlainDictionary //nolint:staticcheck // Such files are still written.

var codecs = map[pq.CompressionCodec]columnar.Codec{
	pq.Uncompressed: columnar.Uncompressed, pq.Snappy: columnar.Snappy, pq.Gzip: columnar.Gzip,
	pq.Brotli: columnar.Brotli, pq.Zstd: columnar.Zstd, pq.Lz4Raw: columnar.LZ4Block,
}

// A walker indexes one column chunk, page by page.
type walker struct {
	*columnar.Chunk
	leaf
	// rows is the number that the row group claims.
	rows    int64
	advance func(bytes int64)

	codec    columnar.Codec
	inflater columnar.Inflater
	// hasDictionary says that the chunk's first page is one.
	hasDictionary bool
	// inRow is set while the last of Lengths may still grow.
	inRow bool
}

// walk fills in the chunk. After an error it has the intact rows.
func (w *walker) walk(ctx context.Context, file *storage.File, group *pq.RowGroup) error {
	w.DType = w.stored
	if w.rows == 0 {
		return nil
	}
	at, end, err := w.bounds(group)
	if err != nil {
		return err
	}
	cursor := columnar.Cursor{File: file, End: min(end, file.Size())}
	for left := group.Columns[w.column].MetaData.NumValues; left > 0 && ctx.Err() == nil; {
		known, wasInRow := len(w.Lengths), w.inRow
		size, levels, err := w.addPage(&cursor, at)
		if err != nil && !errors.Is(err, columnar.ErrNullValue) {
			// Nothing of this page counts, nor does a row that may go on in it.
			w.Lengths = w.Lengths[:known]
			if wasInRow {
				w.Lengths = w.Lengths[:known-1]
			}
		}
		if err != nil {
			return fmt.Errorf("the page at byte %d: %w", at, err)
		}
		at, left = at+size, left-levels
		w.advance(size)
	}
	if found := int64(len(w.Lengths)); found != w.rows {
		w.Lengths = nil
		return fmt.Errorf("its pages hold %d rows, but the footer counts %d", found, w.rows)
	}
	return nil
}

// bounds returns where the chunk starts and ends in the file, and notes its codec.
func (w *walker) bounds(group *pq.RowGroup) (start, end int64, err error) {
	if w.column >= len(group.Columns) {
		return 0, 0, errors.New("the row group lacks it")
	}
	column := &group.Columns[w.column]
	meta := &column.MetaData
	var known bool
	w.codec, known = codecs[meta.Codec]
	switch {
	case column.CryptoMetadata.Value != nil:
		return 0, 0, errors.New("it is encrypted, which is not supported")
	case column.FilePath != "":
		return 0, 0, errors.New("it is stored in another file, which is not supported")
	case meta.Type != w.physical:
		return 0, 0, fmt.Errorf("it is stored as %v, but the schema says %v", meta.Type, w.physical)
	case !known:
		return 0, 0, fmt.Errorf("its compression, %v, is not supported; write it with Snappy or zstd", meta.Codec)
	}
	if start = meta.DataPageOffset; 0 < meta.DictionaryPageOffset && meta.DictionaryPageOffset < start {
		start = meta.DictionaryPageOffset
	}
	return start, start + meta.TotalCompressedSize, nil
}

// addPage returns the bytes that the page takes and the number of its levels.
func (w *walker) addPage(cursor *columnar.Cursor, at int64) (size, levels int64, err error) {
	if at < 0 || at >= cursor.End {
		return 0, 0, fmt.Errorf("it is outside the column, which ends at byte %d", cursor.End)
	}
	data, err := cursor.Read(at, min(maxHeaderSize, cursor.End-at))
	if err != nil {
		return 0, 0, err
	}
	var header pq.PageHeader
	if size, err = unmarshal(data, &header); err != nil {
		return 0, 0, fmt.Errorf("its header is corrupt: %w", err)
	}
	page := columnar.Page{Offset: at + size, Stored: int64(header.CompressedPageSize), Size: int64(header.UncompressedPageSize), Codec: w.codec}
	if present := cursor.End - page.Offset; page.Stored < 0 || page.Stored > present {
		return 0, 0, fmt.Errorf("it needs %d bytes, but the column has %d left", page.Stored, present)
	}
	err = cursor.View(page.Offset, page.Stored, func(stored []byte) error {
		if header.CRC != 0 && crc32.ChecksumIEEE(stored) != uint32(header.CRC) {
			return errors.New("its checksum does not match, so it is corrupt")
		}
		switch {
		case header.Type == pq.DictionaryPage && header.DictionaryPageHeader.Valid:
			return w.addDictionary(page, &header.DictionaryPageHeader.V)
		case header.Type == pq.DataPage && header.DataPageHeader.Valid:
			levels = int64(header.DataPageHeader.V.NumValues)
			return w.addV1(page, stored, &header.DataPageHeader.V)
		case header.Type == pq.DataPageV2 && header.DataPageHeaderV2.Valid:
			levels = int64(header.DataPageHeaderV2.V.NumValues)
			return w.addV2(page, stored, &header.DataPageHeaderV2.V)
		}
		return fmt.Errorf("its header is corrupt: it is of type %d", header.Type)
	})
	return size + page.Stored, levels, err
}

func (w *walker) addDictionary(page columnar.Page, header *pq.DictionaryPageHeader) error {
	page.Values, page.Encoding = int64(header.NumValues), int64(pq.Plain)
	if len(w.Lengths) > 0 || w.Pages() > 0 || w.DType == tensor.Bool || header.Encoding != pq.Plain && header.Encoding != oldDictionary {
		return errors.New("it is a dictionary that is out of place, or not plainly encoded")
	}
	if err := cmp.Or(page.Check(), w.checkValues(page)); err != nil {
		return err
	}
	w.AddPage(page)
	w.hasDictionary = true
	return nil
}

func (w *walker) addV1(page columnar.Page, stored []byte, header *pq.DataPageHeader) error {
	if header.RepetitionLevelEncoding != pq.RLE || header.DefinitionLevelEncoding != pq.RLE {
		return errors.New("its levels are not in the RLE encoding, the only one supported")
	}
	if err := page.Check(); err != nil {
		return err
	}
	w.inflater.Open(page, stored)
	defer w.inflater.Close()
	var levels [2][]byte
	for i := range levels {
		start := page.Skip + 4
		data, err := w.inflater.First(start)
		if err != nil {
			return err
		}
		page.Skip = start + int64(binary.LittleEndian.Uint32(data[page.Skip:]))
		if data, err = w.inflater.First(page.Skip); err != nil {
			return err
		}
		levels[i] = data[start:]
	}
	page.Encoding = int64(header.Encoding)
	return w.addData(page, levels[0], levels[1], int64(header.NumValues))
}

func (w *walker) addV2(page columnar.Page, stored []byte, header *pq.DataPageHeaderV2) error {
	split := int64(header.RepetitionLevelsByteLength)
	size := split + int64(header.DefinitionLevelsByteLength)
	if split < 0 || size < split || size > page.Stored {
		return fmt.Errorf("its levels need %d bytes, but it has %d", size, page.Stored)
	}
	page.Offset, page.Stored, page.Size, page.Encoding = page.Offset+size, page.Stored-size, page.Size-size, int64(header.Encoding)
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		page.Codec = columnar.Uncompressed
	}
	if err := page.Check(); err != nil {
		return err
	}
	return w.addData(page, stored[:split], stored[split:size], int64(header.NumValues))
}

// addData notes a data page's rows, and where its values are.
func (w *walker) addData(page columnar.Page, repetitions, definitions []byte, levels int64) (stop error) {
	if page.Values, stop = w.addRows(repetitions, definitions, levels); stop != nil && !errors.Is(stop, columnar.ErrNullValue) {
		return stop
	}
	if page.Values == 0 {
		return stop
	}
	if err := w.checkValues(page); err != nil {
		return err
	}
	encoding := pq.Encoding(page.Encoding)
	if encoding == pq.Plain && page.Codec == columnar.Uncompressed && w.DType != tensor.Bool {
		w.AddValues(columnar.InFile, page.Offset+page.Skip, page.Values)
		return stop
	}
	if usesDictionary(encoding) {
		page.Dictionary = w.Pages()
	}
	w.AddValues(w.AddPage(page), 0, page.Values)
	return stop
}

// checkValues checks what can be checked of a page's values without reading them.
func (w *walker) checkValues(page columnar.Page) error {
	needed, present := columnar.PlainSize(w.DType, page.Values), page.Size-page.Skip
	switch encoding := pq.Encoding(page.Encoding); {
	case encoding == pq.Plain || encoding == pq.ByteStreamSplit && w.DType != tensor.Bool:
		if page.Values < 0 || needed != present {
			return fmt.Errorf("its %d values need %d bytes, but it has %d", page.Values, needed, present)
		}
	case usesDictionary(encoding):
		if !w.hasDictionary {
			return errors.New("it needs a dictionary, but the column has none")
		}
	case encoding == pq.DeltaBinaryPacked && w.DType.IsInteger():
		if needed > columnar.MaxPageSize {
			return fmt.Errorf("its values take %d bytes, over the limit of %d; write smaller pages", needed, columnar.MaxPageSize)
		}
	case encoding == pq.RLE && w.DType == tensor.Bool:
	default:
		return fmt.Errorf("its encoding, %v, is not supported for %v", encoding, w.DType)
	}
	return nil
}

func usesDictionary(encoding pq.Encoding) bool {
	return encoding == pq.RLEDictionary || encoding == oldDictionary
}
