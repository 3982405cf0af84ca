package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/dataset"
	"laltweb/internal/format/columnar"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/tensor"
)

// entries are the levels of a leaf in some rows, and those of its values that are not null.
type entries struct {
	repetitions, definitions []uint8
	// Either numbers has the values, back to back, or texts has them.
	numbers []byte
	texts   [][]byte
}

// A decodedPage is a page of any column, ready to yield the entries of any of its rows.
type decodedPage struct {
	repetitions, definitions []uint8
	numbers                  columnar.Values
	texts                    [][]byte
	size                     int
}

// Size implements [pagecache.Page].
func (p *decodedPage) Size() int { return p.size }

// A chunkReader reads rows of one column chunk.
type chunkReader struct {
	*directory
	owner pagecache.Owner
	// start is a reader at the chunk's first page.
	start pageReader
	// held are the dictionary and the page in hand, which the cache may drop. Last is the rows read last.
	heldDictionary, heldPage *decodedPage
	heldPlace                pagePlace
	last                     dataset.Run
	entries                  *entries
}

func (r *records) openReader(group *pq.RowGroup, l *leaf) (*chunkReader, error) {
	pages, err := openChunk(r.file, group, l)
	if err != nil {
		return nil, err
	}
	directory, err := r.directoryOf(pages)
	return &chunkReader{directory: directory, owner: r.owner, start: *pages}, err
}

// read returns the entries of a run of rows. Each list and struct above the leaf asks for the same run.
func (c *chunkReader) read(rows dataset.Run) (*entries, error) {
	if c.entries != nil && rows == c.last {
		return c.entries, nil
	}
	e := &entries{}
	if c.entries != nil {
		// The last run's values live on in its arrays, but its levels do not.
		e.repetitions, e.definitions = c.entries.repetitions[:0], c.entries.definitions[:0]
	}
	first := sort.Search(len(c.pages), func(i int) bool { return c.pages[i].rowsBefore > rows.First }) - 1
	for i, place := range c.pages[max(first, 0):] {
		if place.rowsBefore > rows.End || place.rowsBefore == rows.End && !place.continues {
			break
		}
		page, err := c.page(place)
		if err == nil {
			lo, hi := 0, page.startOfRow(rows.End-place.rowsBefore)
			if i == 0 {
				lo = page.startOfRow(rows.First - place.rowsBefore)
			}
			err = e.append(page, c.start.leaf, lo, hi)
		}
		if err != nil {
			return nil, fmt.Errorf("the page at byte %d: %w", place.start, err)
		}
	}
	c.entries, c.last = e, rows
	return e, nil
}

// startOfRow returns the entry at which a row starts, counting those that start in the page, or else the page's end.
func (p *decodedPage) startOfRow(row int64) int {
	const stride = 4096 // Counting a stride's zeros is one vector loop.
	at := 0
	for ; at+stride < len(p.repetitions); at += stride {
		starts := int64(bytes.Count(p.repetitions[at:at+stride], []byte{0}))
		if starts > row {
			break
		}
		row -= starts
	}
	for ; at < len(p.repetitions); at++ {
		if p.repetitions[at] == 0 {
			if row--; row < 0 {
				break
			}
		}
	}
	return at
}

// append adds a page's entries from lo up to hi.
func (e *entries) append(page *decodedPage, l *leaf, lo, hi int) error {
	present := []byte{uint8(l.present)}
	from, n := bytes.Count(page.definitions[:lo], present), bytes.Count(page.definitions[lo:hi], present)
	e.repetitions = append(e.repetitions, page.repetitions[lo:hi]...)
	e.definitions = append(e.definitions, page.definitions[lo:hi]...)
	switch size, have := l.stored.Size(), len(e.numbers); {
	case len(e.definitions) > maxLevels:
		return errTooManyLevels
	case n == 0:
	case l.stored == 0:
		e.texts = append(e.texts, page.texts[from:from+n]...)
	default:
		e.numbers = slices.Grow(e.numbers, n*size)[:have+n*size]
		return page.numbers.Read(e.numbers[have:], int64(from*size))
	}
	return nil
}

// page returns one of the chunk's data pages.
func (c *chunkReader) page(place pagePlace) (_ *decodedPage, err error) {
	if c.dictionary != nil && c.heldDictionary == nil {
		if c.heldDictionary, err = c.load(*c.dictionary); err != nil {
			return nil, fmt.Errorf("its dictionary: %w", err)
		}
	}
	if c.heldPage == nil || place != c.heldPlace {
		c.heldPlace = place
		c.heldPage, err = c.load(place)
	}
	return c.heldPage, err
}

func (c *chunkReader) load(place pagePlace) (*decodedPage, error) {
	return pagecache.Get(c.owner, place.start, func() (decoded *decodedPage, err error) {
		pages := c.start
		pages.at, pages.cursor.End = place.start, place.end
		err = pages.next(func(page storedPage) error {
			data, err := pages.inflater.First(page.Size)
			if err == nil {
				decoded, err = decodePage(page, data[page.Skip:], pages.leaf, c.heldDictionary)
			}
			return err
		})
		return decoded, err
	})
}

// maxLevels bounds the entries of a page, and of the rows that are read together.
const maxLevels = columnar.MaxPageSize / 8

var errTooManyLevels = fmt.Errorf("it has over %d values in a page or a row, which is the limit; write smaller pages", maxLevels)

// decodePage decodes a page's levels, and makes its values, which are in data, ready to read.
func decodePage(page storedPage, data []byte, l *leaf, dictionary *decodedPage) (p *decodedPage, err error) {
	if page.levels > maxLevels {
		return nil, errTooManyLevels
	} else if page.isDictionary && (page.Encoding != int64(pq.Plain) || l.stored == tensor.Bool) {
		return nil, errBadDictionary
	}
	p = &decodedPage{size: cap(data) + 2*int(page.levels)}
	if !page.isDictionary {
		var repetitionErr, definitionErr error
		p.repetitions, repetitionErr = expandLevels(page.repetitions, l.depth, page.levels)
		p.definitions, definitionErr = expandLevels(page.definitions, l.present, page.levels)
		if errors.Join(repetitionErr, definitionErr) != nil {
			return nil, errBadLevels
		}
		if page.Values = int64(bytes.Count(p.definitions, []byte{uint8(l.present)})); page.Values == 0 {
			return p, nil
		}
	}
	if dictionary == nil {
		dictionary = &decodedPage{}
	}
	if l.stored == 0 {
		var held int
		p.texts, held, err = decodeTexts(page.Page, l.width, data, dictionary.texts)
		p.size += held + 24*len(p.texts)
		return p, err
	}
	if err := checkValues(page.Page, l.stored, dictionary.numbers != nil); err != nil {
		return nil, err
	}
	if p.numbers, err = decode(page.Page, l.stored, data, dictionary.numbers); err == nil {
		p.size = p.numbers.Size() + 2*int(page.levels)
	}
	return p, err
}

// expandLevels returns count levels, none over highest, as a byte each.
func expandLevels(data []byte, highest uint32, count int64) ([]uint8, error) {
	if highest == 0 || count == 0 {
		return make([]uint8, count), nil
	}
	runs, err := newHybrid(slices.Grow(slices.Clip(data), columnar.Padding), widthOf(highest), count)
	if err != nil {
		return nil, err
	}
	levels, identity := make([]uint8, count), make([]uint8, highest+1)
	for i := range identity {
		identity[i] = uint8(i)
	}
	return levels, lookUp(runs, levels, identity, 0)
}

// count returns the number of values.
func (e *entries) count(l *leaf) int {
	if l.stored == 0 {
		return len(e.texts)
	}
	return len(e.numbers) / l.stored.Size()
}

// isStart reports whether entry i starts an element of a node that has the slot.
func (e *entries) isStart(i int, slot levels) bool {
	return e.repetitions[i] <= slot.repetition && e.definitions[i] >= slot.definition
}

// starts yields the entries for which isStart holds.
func (e *entries) starts(slot levels) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(e.repetitions); i++ {
			if slot.repetition == 0 && e.repetitions[i] != 0 {
				skip := bytes.IndexByte(e.repetitions[i:], 0)
				if i += skip; skip < 0 {
					return
				}
			}
			if e.isStart(i, slot) && !yield(i) {
				return
			}
		}
	}
}
