package web_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"testing"
	"time"
)

// A firefox is a WebDriver session.
type firefox struct {
	*testing.T
	url       string
	downloads string
}

func newFirefox(t *testing.T) *firefox {
	t.Helper()
	binary, err := exec.LookPath("firefox")
	if err != nil {
		t.Skip("this needs firefox on PATH")
	}
	address := freeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	f := &firefox{T: t, url: "http://" + address, downloads: t.TempDir()}
	startProgram(t, address, "geckodriver", "--port", port, "--websocket-port", "0")
	options := object{
		"binary": binary, "args": []string{"-headless", "-width", "1280", "-height", "1400"},
		"prefs": object{"browser.download.folderList": 2, "browser.download.dir": f.downloads},
	}
	var session struct{ SessionID string }
	f.call(http.MethodPost, "/session", object{"capabilities": object{"alwaysMatch": object{"moz:firefoxOptions": options}}}, &session)
	f.url += "/session/" + session.SessionID
	t.Cleanup(func() { f.call(http.MethodDelete, "", object{}, nil) })
	return f
}

func (f *firefox) call(method, path string, body, result any) {
	f.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 4*patience)
	defer cancel()
	data, _ := json.Marshal(body)
	request, _ := http.NewRequestWithContext(ctx, method, f.url+path, bytes.NewReader(data))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		f.Fatalf("%s %s: %s %s (%v)", path, data, response.Status, reply.Value, err)
	}
	if result != nil {
		_ = json.Unmarshal(reply.Value, result) // A mismatch leaves the zero value, which no caller accepts.
	}
}

// find waits until nothing is loading and an element has some text, and returns the element's path in the session.
func (f *firefox) find(selector, text string) string {
	f.Helper()
	finder := script(`return document.querySelector("[aria-busy=true]") ? null :
		[...document.querySelectorAll(%s)].find((e) => e.textContent.includes(%s))`, selector, text)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		var reference map[string]string
		f.call(http.MethodPost, "/execute/sync", object{"script": finder, "args": []any{}}, &reference)
		for _, id := range reference {
			return "/element/" + id
		}
	}
	var page string
	f.call(http.MethodPost, "/execute/sync", object{"script": "return location.hash + document.body.innerText", "args": []any{}}, &page)
	f.Fatalf("no %s has %q; the page is:\n%s", selector, text, page)
	return ""
}

func (f *firefox) click(selector, text string) {
	f.Helper()
	f.call(http.MethodPost, f.find(selector, text)+"/click", object{}, nil)
}

func (f *firefox) typeInto(name, text string) {
	f.Helper()
	f.call(http.MethodPost, f.find("[name="+name+"]", "")+"/value", object{"text": text}, nil)
}

func TestMainPathsInFirefox(t *testing.T) {
	f := newFirefox(t)
	content := files{"pets.bin": lalt(pets...), "wide.npy": npyInt64("(1, 2)", 7, 9007199254740993)}.withTokenizer()
	_, url := startSite(t, content, setup{key: testKey})

	f.call(http.MethodPost, "/url", object{"url": url}, nil)
	f.typeInto("key", testKey)
	f.click("button", "Open")
	f.click("a.name", "wide")
	f.find(".tokens", "9007199254740993")
	f.click("#sections a", "Datasets")
	f.click("a.name", "pets")

	f.click("#tabs a", "Samples")
	f.typeInto("length", "..6")
	f.click(".choice a", "Longest")
	f.find("tbody tr:first-child", "<s><s> the cat")

	f.click("#tabs a", "Search")
	f.typeInto("q", "dog\uE007") // WebDriver's Enter
	f.click(".hit", "dog")
	f.find("h1", "Sample")
	f.find(".marked", "·dog")

	f.click("#tabs a", "Findings")
	f.click(".findings a.chip", "4")
	f.find("h1", "Sample 4")
	f.click("button", "Export without")
	f.click("dialog button", "Download")
	if got, want := savedFile(t, f.downloads), string(lalt(pets[:4]...)); got != want {
		t.Errorf("the download is %q, want %q", got, want)
	}
}
