package main

// heapBallast spaces out garbage collections while little is open. Go starts
// one each time the heap doubles, from 4 MB, which took a third of the time of
// a small index. The ballast's pages are never touched, so they take no memory.
var heapBallast []byte //nolint:unused // Being there is its use.

func init() { heapBallast = make([]byte, 8<<20) }
