package api

import (
	"bufio"
	"net/http"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// compressorMemory is about what a gzip or zstd writer holds.
const compressorMemory = 1 << 20

// compressors apply zstd or gzip, as Accept-Encoding allows.
type compressors struct {
	forIDs, forText func(http.Handler) http.HandlerFunc
}

func newCompressors() compressors {
	atLevel := func(level int) func(http.Handler) http.HandlerFunc {
		wrap, _ := gzhttp.NewWrapper(gzhttp.CompressionLevel(level), gzhttp.PreferZstd(level != gzip.HuffmanOnly)) // It fails only on an unknown level.
		return wrap
	}
	// Ids hardly repeat, so a search for matches, which zstd always makes, takes most of the time and saves nothing.
	return compressors{forIDs: atLevel(gzip.HuffmanOnly), forText: atLevel(gzip.BestSpeed)}
}

// compressing calls answer with a compressor behind the request's writer.
func (rq *request) compressing(answer func()) {
	compress, r := rq.server.compressors.forText, rq.Request
	if asksForIDsOnly(r) {
		compress = rq.server.compressors.forIDs
	}
	// A HEAD request's headers describe the encoding that a GET would have. The server drops the body.
	if r.Method == http.MethodHead {
		r = r.WithContext(r.Context())
		r.Method = http.MethodGet
	}
	out := &bufferedWriter{ResponseWriter: &rq.client}
	compress(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		rq.w.ResponseWriter, rq.w.compressed = w, true
		answer()
	}))(out, r)
	rq.turn.give()
	out.drain()
}

// varyByEncoding says of a reply that bypasses the compressor that another client may get it compressed.
func varyByEncoding(header http.Header) {
	if others := header["Vary"]; others != nil {
		header["Vary"] = append(others, byEncoding...)
	} else {
		header["Vary"] = byEncoding
	}
}

// A bufferedWriter gathers a compressor's small writes, as each write to the client costs the request its turn.
type bufferedWriter struct {
	http.ResponseWriter
	// buffer is nil while it would be empty, so that a request that waits holds none.
	buffer *bufio.Writer
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, smallReply/2) }}

func (w *bufferedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *bufferedWriter) Write(data []byte) (int, error) {
	if w.buffer == nil {
		w.buffer = buffers.Get().(*bufio.Writer)
		w.buffer.Reset(w.ResponseWriter)
	}
	return w.buffer.Write(data)
}

// drain passes on what is buffered. The server remembers a failure, and repeats it at the next write.
func (w *bufferedWriter) drain() {
	if w.buffer != nil {
		_ = w.buffer.Flush()
		w.buffer.Reset(nil)
		buffers.Put(w.buffer)
		w.buffer = nil
	}
}

// Flush implements [http.Flusher].
func (w *bufferedWriter) Flush() {
	w.drain()
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

// asksForIDsOnly is a guess, which at worst costs some bytes or some time.
func asksForIDsOnly(r *http.Request) bool {
	path, query := r.URL.Path, r.URL.RawQuery
	return (strings.HasSuffix(path, "/batch") || strings.HasSuffix(path, "/export") || strings.Contains(path, "/samples")) &&
		!strings.Contains(query, "include")
}
