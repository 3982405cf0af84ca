package api

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"laltweb/internal/catalog"
)

// asStranger serves a site again without its connection hook, so that every client counts as another user.
func asStranger(owner *site) *site {
	stranger := *owner
	stranger.Server = httptest.NewServer(owner.Config.Handler)
	owner.Cleanup(stranger.Close)
	return &stranger
}

func withKey(key string) option { return func(_ *catalog.Options, o *Options) { o.APIKey = key } }

func TestAccessRules(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux knows the owner")
	}
	configure := func(_ *catalog.Options, o *Options) {
		o.APIKey = testKey
		o.AllowHosts, o.CORSOrigins = []string{"Hub.example:8000"}, []string{"https://Grafana.example/"}
	}
	owner := serveFiles(t, smallSet, configure)
	stranger := asStranger(owner)
	open := serveFiles(t, smallSet, withKey(""))

	bearer := []string{"Authorization", "Bearer " + testKey}
	for _, test := range []struct {
		name    string
		site    *site
		path    string
		headers []string
		want    int
	}{
		{"owner", owner, "small", nil, 200},
		{"owner by localhost", owner, "small", []string{"Host", "localhost:9"}, 200},
		{"owner by an allowed host", owner, "small", []string{"Host", "hub.example"}, 200},
		{"owner with a wrong key", owner, "small", []string{"Authorization", "Bearer no"}, 401},
		{"owner with a proxy's token", owner, "small", []string{"Authorization", "token abc"}, 200},
		{"rebound name", owner, "small", []string{"Host", "other.example"}, 403},
		{"rebound name without auth", open, "small", []string{"Host", "127.0.0.1.other.example"}, 403},
		{"any name with the key", stranger, "small", append([]string{"Host", "other.example"}, bearer...), 200},
		{"stranger", stranger, "small", nil, 401},
		{"stranger's page", stranger, "/", nil, 200},
		{"stranger's script", stranger, "/static/app.js", nil, 200},
		{"stranger's metrics", stranger, "/metrics", nil, 401},
		{"stranger's unknown route", stranger, "/nowhere", nil, 401},
		{"stranger's health check", stranger, "/healthz", []string{"Host", "10.0.0.1"}, 200},
		{"key in the URL", stranger, "small?api_key=" + testKey, nil, 200},
		{"wrong key in the URL", stranger, "small?api_key=no", nil, 401},
		{"key from the page, beside a proxy's login", stranger, "small", []string{keyHeader, testKey, "Authorization", "Bearer hub"}, 200},
		{"own page", owner, "small", []string{"Origin", owner.URL}, 200},
		{"own page behind a proxy", owner, "small", []string{"Origin", "https://hub.example", "Sec-Fetch-Site", "same-origin"}, 200},
		{"other site", owner, "small", append([]string{"Origin", "https://other.example"}, bearer...), 403},
		{"other port", owner, "small", []string{"Sec-Fetch-Site", "same-site"}, 403},
		{"link from another site", owner, "/", []string{"Sec-Fetch-Site", "cross-site"}, 200},
		{"allowed site", owner, "small", []string{"Origin", "https://grafana.example", "Sec-Fetch-Site", "cross-site"}, 200},
	} {
		if r := test.site.get(test.path, test.headers...); r.StatusCode != test.want {
			t.Errorf("%s: got %s, want %d", test.name, r.Status, test.want)
		}
	}

	preflight := stranger.do(http.MethodOptions, "small", "", "Origin", "https://grafana.example",
		"Access-Control-Request-Method", "GET", "Access-Control-Request-Headers", "authorization")
	if preflight.Header.Get("Access-Control-Allow-Origin") != "https://grafana.example" {
		t.Errorf("preflight: %s %v", preflight.Status, preflight.Header)
	}
}

func TestNoCookieOpensTheAPI(t *testing.T) {
	s := asStranger(serveFiles(t, smallSet, withKey(testKey)))
	for _, path := range []string{"/", "small", "/api/v1/access"} {
		if r := s.get(path + "?api_key=" + testKey); r.StatusCode != http.StatusOK || len(r.Cookies()) > 0 {
			t.Errorf("%s: %s, with cookies %v", path, r.Status, r.Cookies())
		}
	}
	if policy := s.get("/").Header.Get("Referrer-Policy"); policy != "no-referrer" {
		t.Errorf("the page's URL may go to other servers: the policy is %q", policy)
	}
}

func TestKeyIsReadAsPasted(t *testing.T) {
	const key = "a+b/c=="
	s := asStranger(serveFiles(t, smallSet, withKey(key)))
	for _, r := range []reply{s.get("small?api_key=" + key), s.get("small?api_key=" + url.QueryEscape(key)), s.get("small", keyHeader, key)} {
		if r.StatusCode != http.StatusOK {
			t.Errorf("%s: %s", r.Request.URL, r.Status)
		}
	}
}

func TestTicketOpensOneURLForAWhile(t *testing.T) {
	s := asStranger(serveFiles(t, smallSet, withKey(testKey)))
	const batch = "/api/v1/datasets/small/batch"
	access := fetch[accessReply](s, "/api/v1/access?api_key="+testKey+"&link="+url.QueryEscape(batch+"?size=2&seed=1"))
	if !access.NeedsKey || access.Ticket == nil || strings.Contains(*access.Ticket, testKey) {
		t.Fatalf("got %+v", access)
	}
	ticket := "_ticket=" + *access.Ticket
	for path, want := range map[string]int{
		batch + "?seed=1&size=2&" + ticket:        200,
		batch + "?seed=1&size=3&" + ticket:        401,
		batch + "?seed=1&size=2&step=1&" + ticket: 401,
		"small/samples?seed=1&size=2&" + ticket:   401,
		batch + "?seed=1&size=2&_ticket=9.x":      401,
	} {
		if r := s.get(path); r.StatusCode != want {
			t.Errorf("%s: got %s, want %d", path, r.Status, want)
		}
	}
	if r := s.do(http.MethodPost, batch+"?seed=1&size=2&"+ticket, `{"step": 1}`); r.StatusCode != http.StatusUnauthorized {
		t.Errorf("with more parameters in a body: %s", r.Status)
	}

	replica, query := server{Options: Options{APIKey: testKey}}, url.Values{"seed": {"1"}, "size": {"2"}}
	if now := time.Now(); !replica.acceptsTicket(*access.Ticket, batch, query, now) || replica.acceptsTicket(*access.Ticket, batch, query, now.Add(time.Hour)) {
		t.Error("a server with the same key refuses the ticket now, or accepts it in an hour")
	}
}

func TestKeyStaysOutOfLogsAndReplies(t *testing.T) {
	var log bytes.Buffer
	s := serveFiles(t, smallSet, withKey(testKey), func(_ *catalog.Options, o *Options) { o.Log = zerolog.New(zerolog.SyncWriter(&log)) })
	var said []byte
	for _, path := range []string{"small/samples?limit=1&", "small/samples?bad=1&", "small/samples?x=%zz&", "/nowhere?"} {
		said = append(said, s.get(path+"api_key="+testKey).body...)
	}
	s.Close()
	if bytes.Contains(append(said, log.Bytes()...), []byte(testKey)) || strings.Count(log.String(), `"request"`) != 4 {
		t.Errorf("replies: %s\nlog: %s", said, &log)
	}
}
