package parquet

import (
	"fmt"
	"slices"
	"sort"

	pq "github.com/parquet-go/parquet-go/format"

	"laltweb/internal/dataset"
	"laltweb/internal/format/columnar"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/tensor"
)

// A chunk is one column's pages in one row group.
type chunk struct {
	*records
	*directory
	// start is a reader at the first page.
	start pageReader
	rows  int64
}

// A chunkReader reads runs of a chunk's rows.
type chunkReader struct {
	*chunk
	// The page in hand is held here, since the cache may drop it.
	page  *decodedPage
	place pagePlace
	// entries are those of the run that was read last.
	last    dataset.Run
	entries *entries
}

func (r *records) openReader(group *pq.RowGroup, l *leaf) (*chunkReader, error) {
	pages, err := openChunk(r.file, group, l)
	if err != nil {
		return nil, err
	}
	directory, err := r.directoryOf(pages)
	return &chunkReader{chunk: &chunk{r, directory, *pages, group.NumRows}}, err
}

// read returns the entries of a run of rows. Each list and struct above the leaf asks for the same run.
func (c *chunkReader) read(rows dataset.Run) (_ *entries, err error) {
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
		if c.page == nil || place != c.place {
			c.place = place
			c.page, err = c.load(place)
		}
		if err == nil {
			var from entryPlace
			if i == 0 {
				from = c.page.startOfRow(rows.First - place.rowsBefore)
			}
			err = e.append(c.page, c.start.leaf, from, c.page.startOfRow(rows.End-place.rowsBefore))
		}
		if err != nil {
			return nil, fmt.Errorf("the page at byte %d: %w", place.start, err)
		}
	}
	c.entries, c.last = e, rows
	return e, nil
}

// A decodedPage is a page of any column, ready to yield the entries of any of its rows.
type decodedPage struct {
	repetitions, definitions *hybrid
	// rowStarts has the place of each row that starts in the page, and then the page's end.
	rowStarts []entryPlace
	numbers   columnar.Values
	texts     texts
	size      int
}

// An entryPlace counts the entries of a page, and the values among them, up to some point.
type entryPlace struct{ entry, value int32 }

// Size implements [pagecache.Page].
func (p *decodedPage) Size() int { return p.size }

func (p *decodedPage) startOfRow(row int64) entryPlace {
	return p.rowStarts[min(row, int64(len(p.rowStarts)-1))]
}

func (c *chunk) load(place pagePlace) (*decodedPage, error) {
	return pagecache.Get(c.owner, place.start, func() (*decodedPage, error) {
		decoded, pages := &decodedPage{}, c.start
		pages.at, pages.cursor.End = place.start, place.end
		return decoded, pages.next(func(page storedPage) error {
			if page.isDictionary && (page.Encoding != int64(pq.Plain) || pages.stored == tensor.Bool) {
				return errBadDictionary
			}
			if !page.isDictionary {
				if err := c.decodeLevels(decoded, page); err != nil {
					return err
				}
				page.Values = int64(decoded.startOfRow(c.rows).value)
			}
			return c.decodeValues(decoded, page.Page, &pages.inflater)
		})
	})
}

// decodeLevels finds where a page's rows start, and keeps its levels as they are stored.
func (c *chunk) decodeLevels(p *decodedPage, page storedPage) (err error) {
	l := c.start.leaf
	var at entryPlace
	for s := range l.stretches(page.repetitions, page.definitions, page.levels) {
		if s.count == 0 || s.repetition == 0 && s.count > c.rows-int64(len(p.rowStarts)) {
			return errBadLevels
		}
		var step int32
		if s.definition == l.present {
			step = 1
		}
		for i := int32(0); s.repetition == 0 && int64(i) < s.count; i++ {
			p.rowStarts = append(p.rowStarts, entryPlace{at.entry + i, at.value + i*step})
		}
		at = entryPlace{at.entry + int32(s.count), at.value + int32(s.count)*step}
	}
	p.rowStarts = append(p.rowStarts, at)
	p.size = 8*cap(p.rowStarts) + len(page.repetitions) + len(page.definitions)
	keep := func(data []byte, highest uint32) (runs *hybrid) {
		if highest > 0 && err == nil {
			runs, err = newHybrid(slices.Grow(slices.Clip(data), columnar.Padding), widthOf(highest), page.levels)
		}
		return runs
	}
	p.repetitions, p.definitions = keep(page.repetitions, l.depth), keep(page.definitions, l.present)
	return err
}

// decodeValues makes a page's values ready to read. The inflater is open on them.
func (c *chunk) decodeValues(p *decodedPage, page columnar.Page, inflater *columnar.Inflater) error {
	l, dictionary := c.start.leaf, &decodedPage{}
	if page.Values == 0 {
		p.numbers = columnar.Plain(nil)
		return nil
	}
	if usesDictionary(pq.Encoding(page.Encoding)) {
		var err error
		if dictionary, err = c.loadDictionary(); err != nil {
			return err
		}
		page.Dictionary = 1
	}
	if l.stored != 0 {
		if err := checkValues(page, l.stored, true); err != nil {
			return err
		}
		if isDictionary := p.rowStarts == nil; !isDictionary && page.IsLarge(l.stored) {
			p.numbers = c.large.Values(c.file, page, l.stored, decoders, c.dictionaryNumbers)
			return nil
		}
	} else if pq.Encoding(page.Encoding) == pq.Plain && page.IsLarge(l.stored) {
		p.texts = columnar.OpenLarge(&c.large, c.file, page, func(data *columnar.LargePage) *largeTexts {
			return newLargeTexts(data, l.width, page.Values)
		})
		return nil
	}
	data, err := inflater.First(page.Size)
	if err != nil {
		return err
	}
	if l.stored == 0 {
		entries, _ := dictionary.texts.(textDictionary) // It is nil where there is no dictionary, or an empty one.
		if p.texts, err = decodeTexts(page, l.width, data[page.Skip:], entries); err == nil {
			p.size += p.texts.Size()
		}
	} else if p.numbers, err = decode(page, l.stored, data[page.Skip:], dictionary.numbers); err == nil {
		p.size += p.numbers.Size()
	}
	return err
}

func (c *chunk) loadDictionary() (*decodedPage, error) {
	if c.dictionary == nil {
		return nil, errNoDictionary
	}
	dictionary, err := c.load(*c.dictionary)
	if err != nil {
		return nil, fmt.Errorf("its dictionary: %w", err)
	}
	return dictionary, nil
}

func (c *chunk) dictionaryNumbers() (columnar.Values, error) {
	dictionary, err := c.loadDictionary()
	if err != nil {
		return nil, err
	}
	return dictionary.numbers, nil
}
