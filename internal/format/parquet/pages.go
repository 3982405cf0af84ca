package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/format/columnar"
	"laltweb/internal/storage"
)

// A page's header is short, unless its statistics hold long strings.
const usualHeaderSize, maxHeaderSize = 1 << 10, 16 << 20

// oldDictionary is what files of version 1.0 call the encodings of both a dictionary and its indices.
const oldDictionary = pq.PlainDictionary //nolint:staticcheck // Such files are still written.

var codecs = map[pq.CompressionCodec]columnar.Codec{
	pq.Uncompressed: columnar.Uncompressed, pq.Snappy: columnar.Snappy, pq.Gzip: columnar.Gzip,
	pq.Brotli: columnar.Brotli, pq.Zstd: columnar.Zstd, pq.Lz4Raw: columnar.LZ4Block,
}

// A pageReader reads the pages of one column chunk.
type pageReader struct {
	*leaf
	codec    columnar.Codec
	cursor   columnar.Cursor
	inflater columnar.Inflater
	// at is the byte at which the next page starts, and left counts the levels from there on.
	at, left int64
}

// A storedPage is a page whose levels have been found. Its Page covers the values.
type storedPage struct {
	columnar.Page
	isDictionary bool
	// levels is the number of each kind in a data page.
	levels                   int64
	repetitions, definitions []byte
}

// openChunk returns a reader at the start of a leaf's chunk in a row group.
func openChunk(file *storage.File, group *pq.RowGroup, l *leaf) (*pageReader, error) {
	if l.column >= len(group.Columns) {
		return nil, errors.New("the row group lacks it")
	}
	column := &group.Columns[l.column]
	meta := &column.MetaData
	codec, known := codecs[meta.Codec]
	switch {
	case column.CryptoMetadata.Value != nil:
		return nil, errors.New("it is encrypted, which is not supported")
	case column.FilePath != "":
		return nil, errors.New("it is stored in another file, which is not supported")
	case meta.Type != l.physical:
		return nil, fmt.Errorf("it is stored as %v, but the schema says %v", meta.Type, l.physical)
	case !known:
		return nil, fmt.Errorf("its compression, %v, is not supported; write it with Snappy or zstd", meta.Codec)
	}
	start := meta.DataPageOffset
	if 0 < meta.DictionaryPageOffset && meta.DictionaryPageOffset < start {
		start = meta.DictionaryPageOffset
	}
	cursor := columnar.Cursor{File: file, End: min(start+meta.TotalCompressedSize, file.Size())}
	return &pageReader{leaf: l, codec: codec, cursor: cursor, at: start, left: meta.NumValues}, nil
}

// skip moves past the next page, and returns its header and all that follows that.
func (r *pageReader) skip() (header pq.PageHeader, page storedPage, err error) {
	if r.at < 0 || r.at >= r.cursor.End {
		return header, page, fmt.Errorf("it is outside the column, which ends at byte %d", r.cursor.End)
	}
	size, err := r.readHeader(&header)
	if err != nil {
		return header, page, err
	}
	page.Page = columnar.Page{Offset: r.at + size, Stored: int64(header.CompressedPageSize), Size: int64(header.UncompressedPageSize), Codec: r.codec}
	if present := r.cursor.End - page.Offset; page.Stored < 0 || page.Stored > present {
		return header, page, fmt.Errorf("it needs %d bytes, but the column has %d left", page.Stored, present)
	}
	switch {
	case header.Type == pq.DictionaryPage && header.DictionaryPageHeader.Valid:
		page.isDictionary = true
		page.Values, page.Encoding = int64(header.DictionaryPageHeader.V.NumValues), int64(header.DictionaryPageHeader.V.Encoding)
		if page.Encoding == int64(oldDictionary) {
			page.Encoding = int64(pq.Plain)
		}
	case header.Type == pq.DataPage && header.DataPageHeader.Valid:
		page.levels, page.Encoding = int64(header.DataPageHeader.V.NumValues), int64(header.DataPageHeader.V.Encoding)
	case header.Type == pq.DataPageV2 && header.DataPageHeaderV2.Valid:
		page.levels, page.Encoding = int64(header.DataPageHeaderV2.V.NumValues), int64(header.DataPageHeaderV2.V.Encoding)
	default:
		return header, page, fmt.Errorf("its header is corrupt: it is of type %d", header.Type)
	}
	if page.levels < 0 || page.Values < 0 {
		return header, page, errBadLevels
	}
	r.at, r.left = page.Offset+page.Stored, r.left-page.levels
	return header, page, nil
}

func (r *pageReader) readHeader(header *pq.PageHeader) (size int64, err error) {
	for limit := int64(usualHeaderSize); ; limit *= 16 {
		data, err := r.cursor.Read(r.at, min(limit, r.cursor.End-r.at))
		if err != nil {
			return 0, err
		}
		if size, err = unmarshal(data, header); err == nil {
			return size, nil
		} else if r.stored != 0 || limit >= min(maxHeaderSize, r.cursor.End-r.at) {
			return 0, fmt.Errorf("its header is corrupt: %w", err)
		}
	}
}

// next moves past the next page, having lent it to use. Meanwhile the inflater is open on its values.
func (r *pageReader) next(use func(storedPage) error) error {
	header, page, err := r.skip()
	if err != nil {
		return err
	}
	return r.cursor.View(page.Offset, page.Stored, func(stored []byte) error {
		if header.CRC != 0 && crc32.ChecksumIEEE(stored) != uint32(header.CRC) {
			return errors.New("its checksum does not match, so it is corrupt")
		}
		if header.Type == pq.DataPageV2 {
			if stored, err = page.takeV2Levels(stored, &header.DataPageHeaderV2.V); err != nil {
				return err
			}
		}
		if err := page.Check(); err != nil {
			return err
		}
		r.inflater.Open(page.Page, stored)
		defer r.inflater.Close()
		if header.Type == pq.DataPage {
			if err := r.takeV1Levels(&page, &header.DataPageHeader.V); err != nil {
				return err
			}
		}
		return use(page)
	})
}

// takeV1Levels finds the levels at the start of a page's decompressed bytes. A kind that is always 0 is not stored.
func (r *pageReader) takeV1Levels(page *storedPage, header *pq.DataPageHeader) error {
	take := func(highest uint32, encoding pq.Encoding) ([]byte, error) {
		if highest == 0 {
			return nil, nil
		} else if encoding != pq.RLE {
			return nil, errors.New("its levels are not in the RLE encoding, the only one supported")
		}
		start := page.Skip + 4
		data, err := r.inflater.First(start)
		if err != nil {
			return nil, err
		}
		page.Skip = start + int64(binary.LittleEndian.Uint32(data[page.Skip:]))
		if data, err = r.inflater.First(page.Skip); err != nil {
			return nil, err
		}
		return data[start:], nil
	}
	var err error
	if page.repetitions, err = take(r.depth, header.RepetitionLevelEncoding); err == nil {
		page.definitions, err = take(r.present, header.DefinitionLevelEncoding)
	}
	return err
}

// takeV2Levels finds the levels at the start of a page's stored bytes, and returns the rest.
func (p *storedPage) takeV2Levels(stored []byte, header *pq.DataPageHeaderV2) ([]byte, error) {
	split := int64(header.RepetitionLevelsByteLength)
	size := split + int64(header.DefinitionLevelsByteLength)
	if split < 0 || size < split || size > p.Stored {
		return nil, fmt.Errorf("its levels need %d bytes, but it has %d", size, p.Stored)
	}
	p.Offset, p.Stored, p.Size = p.Offset+size, p.Stored-size, p.Size-size
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		p.Codec = columnar.Uncompressed
	}
	p.repetitions, p.definitions = stored[:split], stored[split:size]
	return stored[size:], nil
}

func usesDictionary(encoding pq.Encoding) bool {
	return encoding == pq.RLEDictionary || encoding == oldDictionary
}
