package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"laltweb"
	"laltweb/internal/catalog"
	"laltweb/internal/storage/storagetest"
)

const testKey = "s3cret-key"

type files = map[string][]byte

// A site is a real server on loopback. Every reply that a test fetches from it
// is also checked against openapi.yaml.
type site struct {
	*testing.T
	*httptest.Server
	dir     string
	catalog *catalog.Catalog
	router  *chi.Mux
}

// An option changes how a site starts.
type option func(*catalog.Options, *Options)

func withSettings(settings catalog.Settings) option {
	return func(c *catalog.Options, _ *Options) { c.Settings = settings }
}

var withByteTokenizer = withSettings(catalog.Settings{Tokenizer: "bytes"})

// serveFiles serves a new folder of files.
func serveFiles(t *testing.T, content files, options ...option) *site {
	t.Helper()
	dir := t.TempDir()
	storagetest.Write(t, dir, content)
	return servePath(t, dir, options...)
}

func servePath(t *testing.T, path string, options ...option) *site {
	t.Helper()
	opening := catalog.Options{Sources: []catalog.Source{{Path: path}}, CacheDir: t.TempDir(), Watch: true, Log: zerolog.Nop()}
	serving := Options{Log: zerolog.Nop()}
	for _, apply := range options {
		apply(&opening, &serving)
	}
	c, err := catalog.Open(t.Context(), opening)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	server := httptest.NewUnstartedServer(nil)
	server.Config = New(c, serving)
	server.Start()
	t.Cleanup(server.Close)
	return &site{T: t, Server: server, dir: path, catalog: c, router: newServer(c, serving).router.patterns}
}

type reply struct {
	*http.Response
	body []byte
}

// do sends a request. A path that starts with a slash is taken as it is, and
// any other is under /api/v1/datasets/. Headers are names and values in turn.
func (s *site) do(method, path, body string, headers ...string) reply {
	s.Helper()
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/datasets/" + path
	}
	request, err := http.NewRequestWithContext(s.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.Client().Transport.RoundTrip(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		s.Fatal(err)
	}
	s.checkContract(request, reply{response, data})
	return reply{response, data}
}

func (s *site) get(path string, headers ...string) reply {
	s.Helper()
	return s.do(http.MethodGet, path, "", headers...)
}

// fetch decodes a reply that must be a 200.
func fetch[T any](s *site, path string) (value T) {
	s.Helper()
	r := s.get(path)
	if r.StatusCode != http.StatusOK {
		s.Fatalf("%s: %s: %s", path, r.Status, r.body)
	}
	if err := json.Unmarshal(r.body, &value); err != nil {
		s.Fatalf("%s: %v", path, err)
	}
	return value
}

// wantJSON compares a reply with JSON, digit for digit but in any layout.
func (s *site) wantJSON(path, want string) {
	s.Helper()
	decode := func(data []byte) (value any) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		if decoder.UseNumber(); decoder.Decode(&value) != nil {
			s.Fatalf("%s: not JSON: %s", path, data)
		}
		return value
	}
	if diff := cmp.Diff(decode([]byte(want)), decode(s.get(path).body)); diff != "" {
		s.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// wantProblem checks an error's status, and that its detail has a phrase.
func (s *site) wantProblem(path string, status int, phrase string) {
	s.Helper()
	r := s.get(path)
	var p problem
	if err := json.Unmarshal(r.body, &p); err != nil || r.StatusCode != status || p.Status != status || !strings.Contains(p.Detail, phrase) {
		s.Errorf("%s: got %s %.300s, want %d with %q", path, r.Status, r.body, status, phrase)
	}
}

// eventually waits for what the background does, with a limit far above its usual time.
func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("never happened: %s", what)
		}
	}
}

var contract = sync.OnceValues(func() (*openapi3.T, error) {
	for _, contentType := range []string{"text/html", "application/x-ndjson"} {
		openapi3filter.RegisterBodyDecoder(contentType, openapi3filter.PlainBodyDecoder)
	}
	return openapi3.NewLoader().LoadFromData(laltweb.OpenAPI)
})

func (s *site) checkContract(request *http.Request, r reply) {
	s.Helper()
	const largestChecked = 256 << 10 // The validator is slow.
	document, err := contract()
	if err != nil {
		s.Fatal(err)
	}
	item := document.Paths.Value(s.router.Find(chi.NewRouteContext(), request.Method, request.URL.Path))
	if item == nil || item.GetOperation(request.Method) == nil || r.StatusCode/100 == 3 || r.Header.Get("Content-Encoding") != "" {
		return
	}
	err = openapi3filter.ValidateResponse(s.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: request,
			Route:   &routers.Route{Spec: document, PathItem: item, Method: request.Method, Operation: item.GetOperation(request.Method)},
		},
		Status: r.StatusCode, Header: r.Header, Body: io.NopCloser(bytes.NewReader(r.body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true, ExcludeResponseBody: len(r.body) > largestChecked},
	})
	if err != nil {
		s.Errorf("%s breaks openapi.yaml: %.1000v", request.URL, err)
	}
}

// idsOf returns text as the bytes tokenizer has it.
func idsOf(text string) (ids []int64) {
	for _, b := range []byte(text) {
		ids = append(ids, int64(b))
	}
	return ids
}
