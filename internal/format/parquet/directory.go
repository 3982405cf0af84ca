package parquet

import (
	"fmt"
	"sync"
)

// A directory says which rows each page of a column chunk holds.
type directory struct {
	// dictionary is the dictionary page's place, if there is one.
	dictionary *pagePlace
	pages      []pagePlace
}

type pagePlace struct {
	// The page, with its header, is the bytes from start up to end.
	start, end int64
	// rowsBefore counts the rows that start in earlier pages. With continues, the last of them goes on in this one.
	rowsBefore int64
	continues  bool
}

// A lazyDirectory is read by the first who needs it. A failure is not kept.
type lazyDirectory struct {
	mu    sync.Mutex
	value *directory
}

func (r *records) directoryOf(pages *pageReader) (_ *directory, err error) {
	entry, _ := r.directories.LoadOrStore([2]int64{pages.at, int64(pages.column)}, &lazyDirectory{})
	lazy := entry.(*lazyDirectory)
	lazy.mu.Lock()
	defer lazy.mu.Unlock()
	if lazy.value == nil {
		lazy.value, err = readDirectory(*pages)
	}
	return lazy.value, err
}

// readDirectory walks a chunk. Where each row has one value, the pages' headers are enough.
func readDirectory(pages pageReader) (*directory, error) {
	d := &directory{}
	for rows := int64(0); pages.left > 0; {
		place := pagePlace{start: pages.at, rowsBefore: rows}
		var page storedPage
		var err error
		if pages.depth == 0 {
			_, page, err = pages.skip()
			rows += page.levels
		} else {
			err = pages.next(func(stored storedPage) (err error) {
				var started int64
				started, place.continues, err = pages.countRows(stored)
				page, rows = stored, rows+started
				return err
			})
		}
		if err != nil {
			return nil, fmt.Errorf("the page at byte %d: %w", place.start, err)
		}
		if place.end = pages.at; page.isDictionary {
			d.dictionary = &place
		} else {
			d.pages = append(d.pages, place)
		}
	}
	return d, nil
}

// countRows returns the rows that start in a page, and whether an earlier one goes on in it.
func (l *leaf) countRows(page storedPage) (rows int64, continues bool, err error) {
	for s := range l.stretches(page.repetitions, page.definitions, page.levels) {
		switch {
		case s.count == 0:
			return 0, false, errBadLevels
		case s.repetition == 0:
			rows += s.count
		case rows == 0:
			continues = true
		}
	}
	return rows, continues, nil
}
