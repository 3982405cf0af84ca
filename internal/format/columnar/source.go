package columnar

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/format/pagecache"
	"laltweb/internal/format/rows"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

const (
	// remotePagesAtOnce is high because a remote page mostly waits.
	remotePagesAtOnce = 64
	// A scan's block of up to fewExtents takes a positioned read for each.
	fewExtents = 16
	// A page of up to smallPage bytes is decompressed in about a millisecond.
	smallPage = 2 << 20
)

// OpenLists returns the lists of a layout that a [Builder] made, and what the format kept after them. It reads nothing.
func OpenLists(file *storage.File, layout *dataset.Layout, decoders Decoders) (opened rows.Opened, rest []byte, err error) {
	rest = layout.Private
	for i := range layout.Lists {
		s := &source{owner: pagecache.NewOwner(), scanned: pagecache.NewOwner(), file: file, decoders: decoders}
		if err := s.unmarshal(&rest); err != nil {
			return opened, nil, err
		}
		if opened.Lists = append(opened.Lists, dataset.Column{Source: s, DType: s.DType}); i == 0 {
			opened.FileOffset = s.fileOffset
		}
	}
	return opened, rest, nil
}

// A source presents a column as a flat run of values.
type source struct {
	PageTable
	// owner has the pages that readers share, and scanned those that a scan will come back to.
	owner, scanned pagecache.Owner
	file           *storage.File
	decoders       Decoders
	large          LargePages
}

// A piece is a range of one page's values.
type piece struct {
	page int64
	storage.Range
}

// Decodes implements [dataset.Decoding].
func (s *source) Decodes() bool { return len(s.pages) > 0 }

func (s *source) fileOffset(offset int64) int64 {
	i := s.find(offset)
	if i == len(s.extents) || s.extents[i].page != InFile {
		return -1
	}
	return s.extents[i].at + offset - s.start(i)
}

// split divides ranges of the column into those of the file and those of pages.
func (s *source) split(ranges ...storage.Range) (inFile []storage.Range, paged []piece, err error) {
	if len(s.pages) == 0 {
		inFile = make([]storage.Range, 0, len(ranges))
	}
	for _, r := range ranges {
		for i := s.find(r.Offset); len(r.Dst) > 0; i++ {
			if i == len(s.extents) {
				return nil, nil, errBadTable
			}
			e := s.extents[i]
			n := min(int64(len(r.Dst)), e.end-r.Offset)
			part := storage.Range{Offset: e.at + r.Offset - s.start(i), Dst: r.Dst[:n]}
			if e.page == InFile {
				inFile = append(inFile, part)
			} else {
				paged = append(paged, piece{e.page, part})
			}
			r.Offset, r.Dst = e.end, r.Dst[n:]
		}
	}
	return inFile, paged, nil
}

func (s *source) ReadFull(dst []byte, offset int64) error {
	inFile, paged, err := s.split(storage.Range{Offset: offset, Dst: dst})
	if err != nil {
		return err
	}
	if !s.file.Remote() && len(inFile) <= fewExtents {
		for _, r := range inFile {
			if err := s.file.ReadFull(r.Dst, r.Offset); err != nil {
				return err
			}
		}
		inFile = nil
	}
	return s.fill(inFile, paged, 1, s.pageReader(true)) // A scan already keeps every core busy.
}

func (s *source) Gather(ranges []storage.Range) error {
	inFile, paged, err := s.split(ranges...)
	if err != nil {
		return err
	}
	return s.fill(inFile, paged, pool.Workers(), s.pageReader(false))
}

func (s *source) pageReader(isScan bool) func([]piece) error {
	if s.file.Remote() || s.file.Size() <= pagecache.WorkingSet {
		return s.readCached
	}
	return func(pieces []piece) error { return s.readUnshared(pieces, isScan) }
}

// fill reads the pieces of each page together, and distinct pages side by side.
func (s *source) fill(inFile []storage.Range, paged []piece, workers int, read func([]piece) error) error {
	if len(paged) == 0 && len(inFile) > 0 {
		return s.file.Gather(inFile)
	}
	var tasks []func() error
	if len(inFile) > 0 {
		tasks = append(tasks, func() error { return s.file.Gather(inFile) })
	}
	slices.SortFunc(paged, func(a, b piece) int { return cmp.Or(cmp.Compare(a.page, b.page), cmp.Compare(a.Offset, b.Offset)) })
	for lo, hi := 0, 0; lo < len(paged); lo = hi {
		for hi < len(paged) && paged[hi].page == paged[lo].page {
			hi++
		}
		pieces := paged[lo:hi]
		tasks = append(tasks, func() error {
			if err := pool.Recover(func() error { return read(pieces) }); err != nil {
				return fmt.Errorf("%s: the page at byte %d cannot be read: %w", s.file.Name(), s.pages[pieces[0].page].Offset, err)
			}
			return nil
		})
	}
	if s.file.Remote() {
		workers = remotePagesAtOnce
	}
	return Each(len(tasks), workers, func(i int) error { return tasks[i]() })
}

func (s *source) readCached(pieces []piece) error {
	number := pieces[0].page
	if page := s.pages[number]; page.IsLarge(s.DType) {
		return readPieces(s.large.Values(s.file, page, s.DType, s.decoders, s.dictionaryOf(number)), pieces)
	}
	values, err := s.cached(number)
	if err != nil {
		return err
	}
	return readPieces(values, pieces)
}

// An openPage is a decoded page that has one reader, who may hand on its memory.
type openPage struct {
	Values
	inflater *Inflater
	// unscanned counts the bytes of values that no scan has read. Two parts of a scan may share a page.
	unscanned int64
}

var inflaters = sync.Pool{New: func() any { return new(Inflater) }}

// readUnshared reads from a local file that is larger than the cache, which its pages would only flush. A small
// page is decoded into a reused buffer, which fills in half the time of a new one. It is kept only until a scan has read all of it.
func (s *source) readUnshared(pieces []piece, isScan bool) (err error) {
	number := pieces[0].page
	page := s.pages[number]
	if page.Size > smallPage || page.IsLarge(s.DType) {
		return s.readCached(pieces)
	}
	open, keep := pagecache.Take[openPage](s.scanned, number)
	if !keep {
		open = openPage{inflater: inflaters.Get().(*Inflater), unscanned: page.Values * int64(s.DType.Size())}
		if open.Values, err = s.load(number, open.inflater); err != nil {
			return err
		}
	}
	err = readPieces(open, pieces)
	if isScan {
		for _, p := range pieces {
			open.unscanned -= int64(len(p.Dst))
		}
		keep = open.unscanned > 0
	}
	if keep {
		pagecache.Put(s.scanned, number, open)
	} else {
		inflaters.Put(open.inflater)
	}
	return err
}

func readPieces(values Values, pieces []piece) error {
	for _, p := range pieces {
		if err := values.Read(p.Dst, p.Offset); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) cached(number int64) (Values, error) {
	return pagecache.Get(s.owner, number, func() (Values, error) { return s.load(number, new(Inflater)) })
}

func (s *source) load(number int64, inflater *Inflater) (Values, error) {
	page := s.pages[number]
	if page.Dictionary > 0 && s.file.Remote() {
		// The two requests go out together. The call below shares this one's work.
		go func() { _, _ = s.cached(number - page.Dictionary) }()
	}
	return page.decode(s.file, inflater, s.DType, s.decoders.Whole, s.dictionaryOf(number))
}

// dictionaryOf returns a function that gives the dictionary of a page that has one.
func (s *source) dictionaryOf(number int64) func() (Values, error) {
	return func() (Values, error) { return s.cached(number - s.pages[number].Dictionary) }
}
