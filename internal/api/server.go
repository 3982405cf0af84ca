// Package api serves a catalog over HTTP. It holds routes, parameters,
// encoding and access, and nothing about tokens. openapi.yaml is its reference.
package api

import (
	"cmp"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/cors"
	"github.com/rs/zerolog"

	"laltweb/internal/catalog"
	"laltweb/internal/pool"
)

// Options configure a server.
type Options struct {
	// APIKey admits other users. With none, everyone is admitted.
	APIKey string
	// KeyIsGenerated says that the key ends with this process, so the page may put it in copied commands.
	KeyIsGenerated bool
	// AllowHosts are the names, besides loopback's, by which a request without the key may address the server.
	AllowHosts []string
	// CORSOrigins are the other sites whose pages may call the API.
	CORSOrigins []string
	// BasePath is a prefix that a proxy may or may not have stripped, as [CleanBasePath] returns it.
	BasePath string
	// Version is part of every ETag.
	Version string
	Log     zerolog.Logger
}

// CleanBasePath returns a prefix with one slash before it and none after, or "".
func CleanBasePath(path string) string { return strings.TrimRight("/"+strings.Trim(path, "/ "), "/") }

type server struct {
	Options
	catalog     *catalog.Catalog
	started     time.Time
	router      router
	metrics     *metrics
	replies     *replyCache
	compressors compressors
	// turns has a slot for each large reply that may be computing, sampleTurns
	// for each single sample, and rowTurns for each single sample with its columns.
	turns, sampleTurns, rowTurns chan struct{}
}

// New returns a server that is ready to Serve. Its Handler also works alone,
// but then no connection counts as the owner's, and none times out.
func New(c *catalog.Catalog, options Options) *http.Server {
	clients := newConnections()
	server := &http.Server{Handler: newServer(c, options).handler(), ErrorLog: log.New(options.Log, "", 0), ConnContext: clients.accept}
	server.ConnState = func(conn net.Conn, state http.ConnState) { clients.note(server, conn, state) }
	return server
}

func newServer(c *catalog.Catalog, options Options) *server {
	s := &server{
		Options: options, catalog: c, started: time.Now(), router: router{patterns: chi.NewRouter(), routes: map[routeKey]*route{}},
		metrics: newMetrics(c), replies: newReplyCache(), compressors: newCompressors(),
		turns: make(chan struct{}, pool.Workers()), sampleTurns: make(chan struct{}, pool.Workers()),
		rowTurns: make(chan struct{}, pool.Workers()),
	}
	s.CORSOrigins = cleanOrigins(s.CORSOrigins)
	s.addRoutes()
	return s
}

func (s *server) handler() http.Handler {
	var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.normalizePath(w, r) {
			s.serve(w, r)
		}
	})
	if len(s.CORSOrigins) > 0 {
		handler = cors.Handler(cors.Options{
			AllowOriginFunc: func(_ *http.Request, origin string) bool { return s.allowsOrigin(origin) },
			AllowedHeaders:  []string{"Authorization", "Content-Type", "If-None-Match"},
			ExposedHeaders:  []string{"ETag", "X-Revision", "X-Seed", "Retry-After", "Content-Disposition"},
		})(handler)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		watchdog := watchdogOf(r.Context())
		watchdog.enter(handlerWork)
		defer watchdog.enter(nextRequest)
		handler.ServeHTTP(w, r)
	})
}

// normalizePath takes off the base path and a trailing slash. It reports false
// if it has redirected instead.
func (s *server) normalizePath(w http.ResponseWriter, r *http.Request) bool {
	if s.BasePath != "" && r.URL.Path == s.BasePath {
		// The page's links are relative, so its URL must end in a slash.
		http.Redirect(w, r, (&url.URL{Path: s.BasePath + "/", RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
		return false
	}
	if rest, ok := strings.CutPrefix(r.URL.Path, s.BasePath); ok && strings.HasPrefix(rest, "/") {
		r.URL.Path = rest
	}
	if len(r.URL.Path) > 1 {
		r.URL.Path = strings.TrimSuffix(r.URL.Path, "/")
	}
	r.URL.Path = cmp.Or(r.URL.Path, "/")
	return true
}
