package api

import (
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// withCompression applies zstd or gzip, as Accept-Encoding allows.
func withCompression(next http.Handler) http.HandlerFunc {
	atLevel := func(level int) http.Handler {
		wrap, _ := gzhttp.NewWrapper(gzhttp.CompressionLevel(level), gzhttp.PreferZstd(level != gzip.HuffmanOnly)) // It fails only on an unknown level.
		return alsoForHEAD(wrap, next)
	}
	// Ids hardly repeat, so a search for matches, which zstd always makes, takes most of the time and saves nothing.
	forIDs, forText := atLevel(gzip.HuffmanOnly), atLevel(gzip.BestSpeed)
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case len(r.Header["Accept-Encoding"]) == 0:
			w.Header()["Vary"] = append(w.Header()["Vary"], "Accept-Encoding")
			next.ServeHTTP(w, r)
		case asksForIDsOnly(r):
			forIDs.ServeHTTP(w, r)
		default:
			forText.ServeHTTP(w, r)
		}
	}
}

// alsoForHEAD shows a HEAD request to the compressor as a GET, so that its
// headers describe the encoding that a GET would have. The server drops the body.
func alsoForHEAD(compress func(http.Handler) http.HandlerFunc, next http.Handler) http.HandlerFunc {
	forHEAD := compress(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Method = http.MethodHead
		next.ServeHTTP(w, r)
	}))
	forOthers := compress(next)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodHead {
			forOthers(w, r)
			return
		}
		asGET := r.WithContext(r.Context())
		asGET.Method = http.MethodGet
		forHEAD(w, asGET)
	}
}

// asksForIDsOnly is a guess, which at worst costs some bytes or some time.
func asksForIDsOnly(r *http.Request) bool {
	path, query := r.URL.Path, r.URL.RawQuery
	return (strings.HasSuffix(path, "/batch") || strings.HasSuffix(path, "/export") || strings.Contains(path, "/samples")) &&
		!strings.Contains(query, "include")
}
