package columnar

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"unsafe"

	"laltweb/internal/tensor"
)

// InFile stands for a page's number where values lie in the file as they are.
const InFile = -1

// A Page is a stretch of a file that has to be decoded to yield its values.
type Page struct {
	// Offset and Stored give its place in the file.
	Offset, Stored int64
	Codec          Codec
	// Size is its length once decompressed. Values start after Skip bytes of that.
	Size, Skip int64
	// Values is their number, and Encoding is for the format's [Decoder].
	Values, Encoding int64
	// Dictionary is how many pages back its dictionary is, or 0.
	Dictionary int64
}

// An extent is a stretch of a column whose values lie together.
type extent struct {
	// end is the byte of the column at which the next extent starts.
	end int64
	// at is the first byte in the values of page, or in the file.
	page, at int64
}

// A PageTable locates a column's values.
type PageTable struct {
	// DType is the type in which they are stored, which may be wider than the column's.
	DType   tensor.DType
	extents []extent
	pages   []Page
}

// AddPage returns the number of a new page.
func (t *PageTable) AddPage(p Page) int64 {
	t.pages = append(t.pages, p)
	return t.Pages() - 1
}

// Pages returns the number of pages.
func (t *PageTable) Pages() int64 { return int64(len(t.pages)) }

// AddValues extends the column by count values, found from byte at of a page's
// values or of the file.
func (t *PageTable) AddValues(page, at, count int64) {
	if count > 0 {
		t.extents = append(t.extents, extent{t.start(len(t.extents)) + count*int64(t.DType.Size()), page, at})
	}
}

// start returns the byte of the column at which extent i starts.
func (t *PageTable) start(i int) int64 {
	if i == 0 {
		return 0
	}
	return t.extents[i-1].end
}

// find returns the extent that holds a byte of the column, or the number of extents.
func (t *PageTable) find(offset int64) int {
	return sort.Search(len(t.extents), func(i int) bool { return t.extents[i].end > offset })
}

func (t *PageTable) append(next *PageTable) {
	size := t.start(len(t.extents))
	for _, e := range next.extents {
		e.end += size
		if e.page != InFile {
			e.page += t.Pages()
		}
		t.extents = append(t.extents, e)
	}
	t.pages, t.DType = append(t.pages, next.pages...), cmp.Or(t.DType, next.DType)
}

// A tableHeader precedes a stored table's extents and pages. All three are
// made of int64s, and are stored as they are in memory so that loading is free.
type tableHeader struct{ dtype, extents, pages int64 }

var errBadTable = errors.New("malformed page table")

func (t *PageTable) marshal(dst []byte) []byte {
	header := []tableHeader{{int64(t.DType), int64(len(t.extents)), t.Pages()}}
	return slices.Concat(dst, BytesOf(header), BytesOf(t.extents), BytesOf(t.pages))
}

// unmarshal reads a table from the start of data, whose memory it shares.
func (t *PageTable) unmarshal(data *[]byte) error {
	header, ok := take[tableHeader](data, 1)
	if !ok || uint64(header[0].dtype) > uint64(tensor.Float64) {
		return errBadTable
	}
	var hasExtents, hasPages bool
	t.DType = tensor.DType(header[0].dtype)
	t.extents, hasExtents = take[extent](data, header[0].extents)
	t.pages, hasPages = take[Page](data, header[0].pages)
	if !hasExtents || !hasPages {
		return errBadTable
	}
	return nil
}

// BytesOf views records, which must be made of int64s, as bytes.
func BytesOf[T any](records []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(records))), len(records)*int(unsafe.Sizeof(records[0])))
}

// RecordsOf is the inverse of [BytesOf].
func RecordsOf[T any](data []byte) (records []T) {
	if n := len(data) / int(unsafe.Sizeof(records[0])); n > 0 {
		return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), n)
	}
	return nil
}

// take removes n records from the start of data.
func take[T any](data *[]byte, n int64) (records []T, ok bool) {
	if records = RecordsOf[T](*data); n < 0 || n > int64(len(records)) {
		return nil, false
	}
	records = records[:n:n]
	*data = (*data)[len(BytesOf(records)):]
	return records, true
}
