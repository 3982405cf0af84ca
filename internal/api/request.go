package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/zeebo/xxh3"

	"laltweb/internal/budget"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/query"
	"laltweb/internal/storage"
)

// A request is one exchange. A handler reads all its parameters first, then
// calls [request.open] or [params.done], and then replies.
type request struct {
	*http.Request
	params
	server  *server
	matched chi.Context
	w       replyWriter
	client  clientWriter
	turn    turn
	// failure is what the handler returned.
	failure error
	// ctx also ends when the time given by wait= is up.
	ctx context.Context //nolint:containedctx // The request is the context's scope.
	// entry is set on routes about a dataset.
	entry *catalog.Entry
	// reserved is the bytes that the request holds of the budget, until release.
	reserved int64
	release  func()
	// input is the bytes of its body or its list of samples. They are held of [inputs] at first.
	input     int64
	inputHold *budget.Hold
}

var requests = sync.Pool{New: func() any { return new(request) }}

// newRequest returns a request that lasts until [request.end].
func (s *server) newRequest(w http.ResponseWriter, r *http.Request) *request {
	rq := requests.Get().(*request)
	rq.Request, rq.server, rq.ctx, rq.turn = r, s, r.Context(), turn{slots: s.turns}
	rq.client = clientWriter{ResponseWriter: w, watchdog: watchdogOf(rq.ctx), turn: &rq.turn}
	rq.w = replyWriter{ResponseWriter: &rq.client, turn: &rq.turn}
	w.Header()["X-Content-Type-Options"] = noSniff
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	}
	rq.parse(r.URL.RawQuery)
	return rq
}

// end releases all that the request holds. Its memory serves another, unless its
// handler failed: after a panic, a goroutine of that handler may still be writing.
func (rq *request) end() {
	if rq.releaseAll(); rq.failure != nil {
		return
	}
	rq.matched.Reset()
	*rq = request{matched: rq.matched, params: rq.emptied()}
	requests.Put(rq)
}

func (rq *request) pathValue(name string) string { return rq.matched.URLParam(name) }

// waiting applies wait= to the request's context.
func waiting(h handler) handler {
	return func(rq *request) error {
		if limit, ok := rq.seconds("wait"); ok {
			var cancel context.CancelFunc
			rq.ctx, cancel = context.WithTimeout(rq.ctx, limit)
			defer cancel()
		}
		return h(rq)
	}
}

// onRevision serves a route about one revision of a dataset or a tensor file,
// which find looks up. If its files turn out to have changed before anything
// is sent, the request starts over on the new revision, once.
func onRevision[T any](
	find func(*request) (subject T, revision string, err error),
	reload func(*catalog.Catalog, context.Context, T) error,
	h func(*request, T) error,
) handler {
	attempt := func(rq *request) (T, error) {
		subject, revision, err := find(rq)
		if err != nil {
			return subject, err
		}
		rq.w.Header()["X-Revision"] = []string{revision}
		if err := rq.checkRevision(revision); err != nil {
			return subject, err
		}
		return subject, h(rq, subject)
	}
	return waiting(func(rq *request) error {
		subject, err := attempt(rq)
		if errors.Is(err, storage.ErrChanged) && rq.w.status == 0 {
			rq.releaseReply()
			if err = reload(rq.server.catalog, rq.ctx, subject); err == nil {
				_, err = attempt(rq)
			}
		}
		return err
	})
}

// onDataset serves a route about the dataset that the path names.
func onDataset(h handler) handler {
	find := func(rq *request) (*catalog.Entry, string, error) {
		entry, err := rq.lookup(rq.pathValue("name"))
		if err != nil {
			return nil, "", err
		}
		return entry, entry.Revision, nil
	}
	return onRevision(find, (*catalog.Catalog).Reload, func(rq *request, entry *catalog.Entry) error {
		rq.entry = entry
		return h(rq)
	})
}

func (rq *request) checkRevision(current string) error {
	if wanted := rq.text("revision"); wanted != "" && wanted != current {
		return newProblem(http.StatusConflict, "revision_changed",
			"the revision is now %s, not %s; ask again with the new one, or with none", current, wanted)
	}
	return nil
}

func (rq *request) lookup(name string) (*catalog.Entry, error) {
	if entry := rq.server.catalog.Lookup(name); entry != nil {
		return entry, nil
	}
	return nil, notFound("dataset", "%s", query.NoSuchDataset(rq.server.catalog, name))
}

// openUntagged ends the reading of parameters and waits for the dataset. It is for
// answers that may differ from one request to the next.
func (rq *request) openUntagged() (*dataset.Dataset, error) {
	if err := rq.done(); err != nil {
		return nil, err
	}
	return rq.entry.Wait(rq.ctx)
}

// open is openUntagged for an answer that depends only on the URL, the dataset and
// any other tags given. If the client has it already, the error says so.
func (rq *request) open(otherTags ...string) (*dataset.Dataset, error) {
	d, err := rq.openUntagged()
	if err != nil {
		return nil, err
	}
	return d, rq.unlessCached(rq.entry.Tag() + strings.Join(otherTags, " "))
}

var errNotModified = errors.New("not modified")

// unlessCached sets the ETag of an answer that the URL and tag determine. It
// returns errNotModified if the client has sent the same.
func (rq *request) unlessCached(tag string) error {
	if rq.Method == http.MethodPost {
		return nil
	}
	hash := xxh3.HashString(tag)
	for _, part := range [...]string{rq.server.Version, rq.URL.Path, rq.URL.RawQuery} {
		hash = xxh3.HashStringSeed(part, hash)
	}
	etag := `W/"` + strconv.FormatUint(hash, 36) + `"`
	header := rq.w.Header()
	header["Etag"], header["Cache-Control"] = []string{etag}, revalidate
	for _, known := range rq.Header["If-None-Match"] {
		if known == "*" || strings.Contains(known, etag[len("W/"):]) {
			return errNotModified
		}
	}
	return nil
}
