package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const testKey = "s3cret+key/="

// openWithKey opens the URL that laltweb prints, with a view's address after it.
func (p *site) openWithKey(address string) {
	p.Helper()
	p.do(chromedp.Navigate(p.url + "?api_key=" + testKey + "#/" + address))
	p.waitForView(address)
}

func TestKeyReachesNoOtherPort(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets...)}, setup{key: testKey})
	p.openWithKey("datasets/pets")
	p.waitFor(`!location.href.includes("api_key")`)

	received := make(chan http.Header, 1)
	neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			received <- r.Header
		}
		_, _ = io.WriteString(w, "<h1>Another user's page</h1>")
	}))
	defer neighbour.Close()
	eval[chromedp.Void](p.tab, `setTimeout(() => location.assign(%s))`, neighbour.URL)
	header := <-received
	if header.Get("Cookie") != "" || header.Get("Referer") != "" || header.Get("X-Api-Key") != "" {
		t.Errorf("the other port got %v", header)
	}
}

func TestPageAsksForTheKey(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets...)}.withTokenizer(), setup{key: testKey})
	p.refusals = true
	p.open("datasets/pets/samples/2")
	p.enter("key", "wrong")
	p.waitForText("[role=alert]", "That key is wrong")
	p.enter("key", p.url+"?api_key="+url.QueryEscape(testKey))
	p.waitForText("h1", "Sample 2")

	p.do(chromedp.Reload())
	p.waitForText("h1", "Sample 2")
}

func TestLinksDownloadsAndCodeWorkWithAKey(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	for name, generated := range map[string]bool{"generated": true, "given": false} {
		t.Run(name, func(t *testing.T) {
			p := serve(t, files{"pets.bin": lalt(pets...)}, setup{key: testKey, generatedKey: generated, basePath: "/a b"})
			p.url = strings.ReplaceAll(p.url, " ", "%20")
			p.openWithKey("datasets/pets/batch")
			if got := p.download(func() { p.click("button", ".npy") }); !strings.HasPrefix(got, "\x93NUMPY") {
				t.Errorf("the download is %.80q", got)
			}

			code := p.copied("curl")
			command := exec.CommandContext(t.Context(), "sh", "-c", code)
			if !generated {
				command.Env = append(os.Environ(), "LALTWEB_API_KEY="+testKey)
			}
			if out, err := command.Output(); err != nil || !strings.Contains(string(out), `"samples"`) || strings.Contains(code, testKey) != generated {
				t.Errorf("%s gave %s, %v", code, out, err)
			}

			eval[chromedp.Void](p.tab, `window.open = (url) => { window.opened = String(url) }`)
			p.click(".apilinks a", "JSON")
			p.waitFor(`window.opened && !opened.includes("s3cret")`)
			if status := eval[int](p.tab, `fetch(opened).then((r) => r.status)`); status != http.StatusOK {
				t.Errorf("the JSON link answers %d", status)
			}
		})
	}
}

func TestPrefixWithoutASlashOpensBehindAProxyThatStripsIt(t *testing.T) {
	strip := func(_ http.ResponseWriter, r *http.Request) bool {
		rest, found := strings.CutPrefix(r.URL.Path, "/prefix")
		if r.URL.Path = "/" + strings.TrimPrefix(rest, "/"); !found {
			panic(http.ErrAbortHandler)
		}
		return false
	}
	p := serve(t, files{"pets.bin": lalt(pets...)}, setup{key: testKey, before: strip})
	p.refusals = true
	p.do(chromedp.Navigate(p.url + "prefix?api_key=" + testKey))
	p.waitForText("a.name", "pets")
}
