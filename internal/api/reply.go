package api

import (
	"encoding/json"
	"net/http"
	"strconv"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Header values that every reply shares, to spare an allocation each.
var (
	jsonType   = []string{"application/json"}
	binaryType = []string{"application/octet-stream"}
	byEncoding = []string{"Accept-Encoding"}
	noSniff    = []string{"nosniff"}
	revalidate = []string{"private, no-cache"}
)

// json replies with a value.
func (rq *request) json(value any) error {
	body, err := marshal(value)
	if err != nil {
		return err
	}
	return rq.send(http.StatusOK, jsonType, body)
}

// marshal ends the JSON with a newline, for those who read it in a terminal.
func marshal(value any) ([]byte, error) {
	body, err := json.Marshal(value)
	return append(body, '\n'), err
}

func (rq *request) send(status int, contentType []string, body []byte) error {
	header := rq.w.Header()
	header["Content-Type"], header["Content-Length"] = contentType, []string{strconv.Itoa(len(body))}
	rq.w.WriteHeader(status)
	rq.w.beforeLastWrite()
	_, err := rq.w.Write(body)
	return err
}

// A replyCache holds small replies that dashboards poll, by what determines them.
type replyCache = lru.Cache[replyKey, []byte]

type replyKey struct{ tag, path, query string }

func newReplyCache() *replyCache {
	cache, _ := lru.New[replyKey, []byte](1024) // It fails only on a size below 1.
	return cache
}

// jsonOnce is json for a value that the URL and tag determine. It makes and
// encodes the value only if it has not done so lately.
func (rq *request) jsonOnce(tag string, value func() any) error {
	const largest = 16 << 10
	key := replyKey{tag, rq.URL.Path, rq.URL.RawQuery}
	if rq.Method == http.MethodPost {
		return rq.json(value()) // The body shapes it too.
	}
	body, ok := rq.server.replies.Get(key)
	if !ok {
		var err error
		if body, err = marshal(value()); err != nil {
			return err
		}
		if len(body)+len(key.query) <= largest {
			rq.server.replies.Add(key, body)
		}
	}
	return rq.send(http.StatusOK, jsonType, body)
}
