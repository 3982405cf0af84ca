package api

import (
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"sync"

	"github.com/zeebo/xxh3"
	"go.yaml.in/yaml/v3"

	"laltweb"
	"laltweb/web"
)

// The hash in contentSecurityPolicy is that of index.html's one inline script.
const contentSecurityPolicy = "default-src 'none'; script-src 'self' 'sha256-9fv6bYQ/0qC1fxyuB3azS0FF51+3A+PuRJgJLX3r/tI='; " +
	"style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// fileTypes is fixed, since the system's table may be wrong and browsers refuse a module of the wrong type.
var fileTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml", ".yaml": "application/yaml", ".json": "application/json",
}

// servePage needs no key: the page holds no data, and must load in order to ask for one.
func servePage(rq *request) error {
	rq.w.Header().Set("Referrer-Policy", "no-referrer") // Its URL may hold the key.
	return rq.sendStatic("index.html")
}

func serveStatic(rq *request) error { return rq.sendStatic(rq.pathValue("*")) }

func (rq *request) sendStatic(name string) error {
	data, err := fs.ReadFile(web.Static, name)
	if err != nil {
		return notFound("route", "the page has no file %.100q", name)
	}
	return rq.sendFile(name, data)
}

func serveOpenAPIYAML(rq *request) error { return rq.sendFile("openapi.yaml", laltweb.OpenAPI) }

var openAPIJSON = sync.OnceValues(func() ([]byte, error) {
	var document any
	if err := yaml.Unmarshal(laltweb.OpenAPI, &document); err != nil {
		return nil, err
	}
	return marshal(document)
})

func serveOpenAPIJSON(rq *request) error {
	data, err := openAPIJSON()
	if err != nil {
		return err
	}
	return rq.sendFile("openapi.json", data)
}

func (rq *request) sendFile(name string, data []byte) error {
	rq.w.Header().Set("Content-Security-Policy", contentSecurityPolicy)
	if err := rq.unlessCached(strconv.FormatUint(xxh3.Hash(data), 36)); err != nil {
		return err
	}
	return rq.send(http.StatusOK, []string{fileTypes[path.Ext(name)]}, data)
}
