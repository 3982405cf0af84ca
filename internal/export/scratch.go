package export

import (
	"errors"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"laltweb/internal/storage"
)

var errNoScratch = errors.New("no room for scratch files")

// A scratch hands out memory that is mapped from nameless files, and so does not count against --memory.
type scratch struct {
	folder string
	// frees has one function for each file.
	frees []func()
	// unused is the rest of the last file.
	unused []byte
	size   int64
}

// allocate makes each new file a quarter of all before it, so that they stay few.
func (s *scratch) allocate(size int64) ([]byte, error) {
	const alignment, smallestFile = 64, 1 << 20
	padded := (size + alignment - 1) / alignment * alignment
	if padded > int64(len(s.unused)) {
		mapped, free, err := spill(s.folder, max(padded, s.size/4, smallestFile))
		if err != nil {
			return nil, err
		}
		s.frees, s.unused, s.size = append(s.frees, free), mapped, s.size+int64(len(mapped))
	}
	allocated := s.unused[:size:size]
	s.unused = s.unused[padded:]
	return allocated, nil
}

// spilled is the bytes of all the process's scratch files.
var spilled atomic.Int64

// spill leaves twice as much of the disk free as all exports have taken, since an
// output that is as large as its spool may go to the same disk, and so may other work.
func spill(folder string, size int64) (mapped []byte, free func(), err error) {
	mapped, remove, err := storage.Spill(folder, size, 2*spilled.Add(size))
	if err != nil {
		spilled.Add(-size)
		return nil, nil, errNoScratch
	}
	return mapped, func() {
		remove()
		spilled.Add(-size)
	}, nil
}

// mark returns a value for freeSince.
func (s *scratch) mark() int { return len(s.frees) }

// freeSince removes the files that were made after a mark.
func (s *scratch) freeSince(mark int) {
	for _, free := range s.frees[mark:] {
		free()
	}
	s.frees, s.unused = s.frees[:mark], nil
}

// keepRecords copies the records of some stretches of one sample each.
func keepRecords(stretches []stretch[records], s *scratch) (records, error) {
	boundsSize, size := bits.UintSize/8*(len(stretches)+1), 0
	for _, each := range stretches {
		size += len(each.loaded.between(each.from, each.to))
	}
	room, err := s.allocate(int64(boundsSize + size))
	if err != nil {
		return records{}, err
	}
	kept := records{data: room[boundsSize:boundsSize], bounds: unsafe.Slice((*int)(unsafe.Pointer(&room[0])), len(stretches)+1)[:1]}
	for _, each := range stretches {
		kept.data = append(kept.data, each.loaded.between(each.from, each.to)...)
		kept.endSample()
	}
	return kept, nil
}

// keepRows copies the rows of some stretches.
func keepRows(stretches []stretch[[]arrow.Array], s *scratch) ([]arrow.Array, error) {
	columns, err := sliceRows(stretches).join()
	for i := 0; i < len(columns) && err == nil; i++ {
		var kept arrow.ArrayData
		if kept, err = keepArray(columns[i].Data(), s); err == nil {
			columns[i] = array.MakeFromData(kept)
		}
	}
	return columns, err
}

// keepArray returns a copy of an array whose buffers are all in the scratch.
func keepArray(data arrow.ArrayData, s *scratch) (arrow.ArrayData, error) {
	buffers, children := make([]*memory.Buffer, len(data.Buffers())), make([]arrow.ArrayData, len(data.Children()))
	for i, buffer := range data.Buffers() {
		if buffer == nil {
			continue
		}
		kept, err := s.allocate(int64(buffer.Len()))
		if err != nil {
			return nil, err
		}
		copy(kept, buffer.Bytes())
		buffers[i] = memory.NewBufferBytes(kept)
	}
	for i, child := range data.Children() {
		var err error
		if children[i], err = keepArray(child, s); err != nil {
			return nil, err
		}
	}
	kept := array.NewData(data.DataType(), data.Len(), buffers, children, data.NullN(), data.Offset())
	if dictionary, _ := data.Dictionary().(*array.Data); dictionary != nil {
		entries, err := keepArray(dictionary, s)
		if err != nil {
			return nil, err
		}
		kept.SetDictionary(entries)
	}
	return kept, nil
}
