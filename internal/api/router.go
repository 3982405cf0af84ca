package api

import (
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"laltweb/internal/pool"
)

// A handler answers a request, or returns an error for [request.fail] to answer.
type handler func(*request) error

// A route is a handler, who may call it, and where its requests are counted.
type route struct {
	who     audience
	handle  handler
	observe func(status int, took time.Duration)
}

type routeKey struct{ method, pattern string }

// A router has chi match paths, but not call handlers: for that it would copy each request.
type router struct {
	patterns *chi.Mux
	routes   map[routeKey]*route
	// notFound and wrongMethod answer what matches no route.
	notFound, wrongMethod *route
}

func (s *server) newRoute(name string, who audience, h handler) *route {
	return &route{who, h, s.metrics.forRoute(name)}
}

func (r *router) add(method, pattern string, to *route) {
	r.patterns.Method(method, pattern, http.NotFoundHandler())
	r.routes[routeKey{method, pattern}] = to
}

// find also notes the values in the request's path.
func (r *router) find(rq *request) *route {
	if pattern := r.patterns.Find(&rq.matched, rq.Method, rq.URL.Path); pattern != "" {
		return r.routes[routeKey{rq.Method, pattern}]
	} else if r.patterns.Match(&rq.matched, http.MethodGet, rq.URL.Path) {
		return r.wrongMethod
	}
	return r.notFound
}

// serve does what every route needs: the access check, parameters, errors, metrics and the log.
func (s *server) serve(w http.ResponseWriter, r *http.Request) {
	began := time.Since(s.started) // This reads one clock, where time.Now reads two.
	rq := s.newRequest(w, r)
	defer rq.end()
	route := s.router.find(rq)
	var broken bool
	answer := func() {
		if rq.failure = s.admit(rq, route.who); rq.failure == nil {
			rq.failure = pool.Recover(func() error { return route.handle(rq) })
		}
		if broken = rq.failure != nil && rq.w.status != 0; rq.failure != nil && !broken {
			rq.fail(rq.failure)
		}
	}
	if len(r.Header["Accept-Encoding"]) > 0 {
		rq.compressing(answer)
	} else {
		varyByEncoding(w.Header())
		answer()
	}

	took := time.Since(s.started) - began
	route.observe(rq.w.status, took)
	// The query is left out, as it may hold the key.
	s.Log.Debug().Str("method", r.Method).Str("path", r.URL.Path).Int("status", rq.w.status).Dur("ms", took).Err(rq.failure).Msg("request")
	if broken {
		panic(http.ErrAbortHandler) // The client must not take a part for the whole.
	}
}
