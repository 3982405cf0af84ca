package api

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"laltweb/internal/catalog"
)

func TestAccessRules(t *testing.T) {
	configure := func(_ *catalog.Options, o *Options) {
		o.AllowHosts, o.CORSOrigins = []string{"Hub.example:8000"}, []string{"https://Grafana.example/"}
	}
	owner := serveFiles(t, smallSet, configure)
	// Without its connection hook, the server takes every client for another user.
	stranger := *owner
	stranger.Server = httptest.NewServer(owner.Config.Handler)
	defer stranger.Close()
	open := serveFiles(t, smallSet, func(_ *catalog.Options, o *Options) { o.APIKey = "" })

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
		{"any name with the key", &stranger, "small", append([]string{"Host", "other.example"}, bearer...), 200},
		{"stranger", &stranger, "small", nil, 401},
		{"stranger's page", &stranger, "/", nil, 401},
		{"stranger's metrics", &stranger, "/metrics", nil, 401},
		{"stranger's unknown route", &stranger, "/nowhere", nil, 401},
		{"stranger's health check", &stranger, "/healthz", []string{"Host", "10.0.0.1"}, 200},
		{"key in the URL", &stranger, "small?api_key=" + testKey, nil, 200},
		{"wrong key in the URL", &stranger, "small?api_key=no", nil, 401},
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

	visit := stranger.get("/?api_key=" + testKey)
	cookie := visit.Cookies()[0]
	if strings.Contains(visit.Header.Get("Location"), testKey) || !cookie.HttpOnly || cookie.Path != "" {
		t.Errorf("the first visit gives %v", visit.Header)
	}
	if r := stranger.get("small", "Cookie", cookie.Name+"="+cookie.Value); r.StatusCode != http.StatusOK {
		t.Errorf("with the cookie: %s", r.Status)
	}
	if r := owner.get("small", "Cookie", cookie.Name+"=old"); r.StatusCode != http.StatusOK {
		t.Errorf("an old cookie locks the owner out: %s", r.Status)
	}
}

func TestKeyStaysOutOfLogsAndReplies(t *testing.T) {
	var log bytes.Buffer
	s := serveFiles(t, smallSet, func(_ *catalog.Options, o *Options) { o.Log = zerolog.New(zerolog.SyncWriter(&log)) })
	var said []byte
	for _, path := range []string{"small/samples?limit=1&", "small/samples?bad=1&", "small/samples?x=%zz&", "/nowhere?"} {
		said = append(said, s.get(path+"api_key="+testKey).body...)
	}
	s.Close()
	if bytes.Contains(append(said, log.Bytes()...), []byte(testKey)) || strings.Count(log.String(), `"request"`) != 4 {
		t.Errorf("replies: %s\nlog: %s", said, &log)
	}
}

func TestOwnerIsKnownOnEachKindOfLoopback(t *testing.T) {
	for listenOn, dialTo := range map[string]string{"127.0.0.1:0": "127.0.0.1", "[::1]:0": "::1", "127.0.0.2:0": "127.0.0.2"} {
		listener, err := net.Listen("tcp", listenOn)
		if err != nil {
			continue // This machine lacks the address.
		}
		defer listener.Close()
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		client, err := net.Dial("tcp", net.JoinHostPort(dialTo, port))
		if err != nil {
			t.Fatal(err)
		}
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if !newPeer(conn).isOwner() {
			t.Errorf("%s: the owner is not recognised", listenOn)
		}
		if _ = client.Close(); runtime.GOOS == "linux" && newPeer(conn).isOwner() {
			t.Errorf("%s: a closed socket, which the kernel reports as root's, counts as the owner's", listenOn)
		}
	}
}
