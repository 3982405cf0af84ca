package catalog

// heapFloor spaces out collections while little is open. Go starts one each
// time the heap doubles, from 4 MB, which took a third of the time of a small
// index. Its pages are never touched, so they take no memory themselves.
var heapFloor []byte //nolint:unused // Being there is its use.

func init() { heapFloor = make([]byte, 8<<20) }
