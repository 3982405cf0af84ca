package columnar

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// remotePagesAtOnce is high because a remote page mostly waits.
const remotePagesAtOnce = 64

// Columns returns the columns of a layout that a [Builder] made. It reads nothing.
func Columns(file *storage.File, layout *dataset.Layout, decode Decoder) (columns dataset.Columns, err error) {
	data := layout.Private
	for role, column := range [Roles]*dataset.Column{&columns.IDs, &columns.Labels, &columns.Attention} {
		s := &source{id: lastSource.Add(1), file: file, decode: decode}
		if err := s.unmarshal(&data); err != nil {
			return columns, err
		}
		if s.DType != 0 {
			*column = dataset.Column{Source: s, DType: s.DType}
		}
		if Role(role) == IDs {
			columns.FileOffset = s.fileOffset
		}
	}
	return columns, nil
}

var lastSource atomic.Int64

// A source presents a column as a flat run of values.
type source struct {
	Table
	// id tells its pages from others in the cache.
	id     int64
	file   *storage.File
	decode Decoder
}

// A piece is a range of one page's values.
type piece struct {
	page int64
	storage.Range
}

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
	// A block of few extents is read like any flat file. A scan already keeps every core busy.
	if s.file.Remote() || len(inFile) > 4 {
		return s.fill(inFile, paged, 1)
	}
	for _, r := range inFile {
		if err := s.file.ReadFull(r.Dst, r.Offset); err != nil {
			return err
		}
	}
	return s.fill(nil, paged, 1)
}

func (s *source) Gather(ranges []storage.Range) error {
	inFile, paged, err := s.split(ranges...)
	if err != nil {
		return err
	}
	return s.fill(inFile, paged, dataset.Workers())
}

// fill reads the pieces of each page together, and distinct pages side by side.
func (s *source) fill(inFile []storage.Range, paged []piece, workers int) error {
	if len(paged) == 0 {
		return s.file.Gather(inFile)
	}
	var tasks []func() error
	if len(inFile) > 0 {
		tasks = append(tasks, func() error { return s.file.Gather(inFile) })
	}
	slices.SortFunc(paged, func(a, b piece) int { return cmp.Compare(a.page, b.page) })
	for lo, hi := 0, 0; lo < len(paged); lo = hi {
		for hi < len(paged) && paged[hi].page == paged[lo].page {
			hi++
		}
		pieces := paged[lo:hi]
		tasks = append(tasks, func() error { return s.readPage(pieces) })
	}
	if s.file.Remote() {
		workers = remotePagesAtOnce
	}
	return Each(len(tasks), workers, func(i int) error { return tasks[i]() })
}

func (s *source) readPage(pieces []piece) error {
	err := dataset.Contain(func() error {
		values, err := s.values(pieces[0].page)
		for i := 0; i < len(pieces) && err == nil; i++ {
			err = values.Read(pieces[i].Dst, pieces[i].Offset)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: the page at byte %d cannot be read: %w", s.file.Name(), s.pages[pieces[0].page].Offset, err)
	}
	return nil
}

func (s *source) values(number int64) (Values, error) {
	return decoded.get(pageKey{s.id, number}, func() (_ Values, err error) {
		page := s.pages[number]
		var dictionary Values
		if page.Dictionary > 0 {
			if dictionary, err = s.values(number - page.Dictionary); err != nil {
				return nil, fmt.Errorf("its dictionary: %w", err)
			}
		}
		data, err := page.load(s.file)
		if err != nil {
			return nil, err
		}
		return s.decode(page, s.DType, data[page.Skip:], dictionary)
	})
}

// Each calls task for every i below n, on up to so many goroutines, the
// caller's among them, until one fails. Unlike [dataset.Parallel] it takes no
// turns with other jobs, so it suits look-ups and waiting on a network.
func Each(n, workers int, task func(i int) error) error {
	var next atomic.Int64
	work := func() error {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if err := dataset.Contain(func() error { return task(i) }); err != nil {
				next.Store(int64(n))
				return err
			}
		}
		return nil
	}
	var others errgroup.Group
	for range min(n, workers) - 1 {
		others.Go(work)
	}
	return cmp.Or(work(), others.Wait())
}
