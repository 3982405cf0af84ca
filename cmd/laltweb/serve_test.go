package main

import (
	"net"
	"strings"
	"testing"

	"laltweb/internal/api"
)

func TestOnlyAGeneratedKeyIsPrinted(t *testing.T) {
	inFolder(t, twoSamples)
	if page, _ := startServer(t, "."); len(page.Query().Get("api_key")) < 20 {
		t.Errorf("%s has no key", page)
	}
	if page, _ := startServer(t, ".", "--api-key", "mine"); page.RawQuery != "" {
		t.Errorf("%s shows the user's key", page)
	}
}

func TestGreetingHasACurlCommand(t *testing.T) {
	address := &net.TCPAddr{IP: net.IPv4zero, Port: 9}
	for _, test := range []struct {
		access api.Options
		want   []string
	}{
		{api.Options{}, []string{"http://127.0.0.1:9/"}},
		{api.Options{APIKey: "K", KeyIsGenerated: true}, []string{
			"http://127.0.0.1:9/?api_key=K", `curl -H "Authorization: Bearer K" 'http://127.0.0.1:9/api/v1/datasets'`,
		}},
		{api.Options{APIKey: "K", BasePath: "/it's"}, []string{
			"http://127.0.0.1:9/it%27s/", `curl -H "Authorization: Bearer $LALTWEB_API_KEY" 'http://127.0.0.1:9/it%27s/api/v1/datasets'`,
		}},
	} {
		if got, want := greeting(address, test.access), strings.Join(test.want, "\n")+"\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
