package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

// inFolder runs the test in a new folder of files, with a cache of its own.
func inFolder(t *testing.T, files map[string][]byte) {
	t.Helper()
	t.Setenv("LALTWEB_CACHE_DIR", t.TempDir())
	t.Chdir(t.TempDir())
	storagetest.Write(t, ".", files)
}

// laltweb runs a command line to its end.
func laltweb(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errOut bytes.Buffer
	code = run(t.Context(), args, &out, &errOut)
	return code, out.String(), errOut.String()
}

// startServer returns the printed URL, and a function that signals the server and returns its exit code.
func startServer(t *testing.T, args ...string) (page *url.URL, stop func() int) {
	t.Helper()
	ctx, signal := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	exited := make(chan int, 1)
	go func() {
		defer stdout.Close()
		exited <- run(ctx, append(args, "--addr=127.0.0.1:0"), stdout, t.Output())
	}()
	stop = sync.OnceValue(func() int {
		signal()
		return <-exited
	})
	t.Cleanup(func() { stop() })
	line, _ := bufio.NewReader(printed).ReadString('\n')
	page, err := url.Parse(strings.TrimSpace(line))
	if err != nil || page.Host == "" {
		t.Fatalf("the server printed %q", line)
	}
	return page, stop
}

func httpGet(t *testing.T, page *url.URL, path string) []byte {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+page.Host+path, http.NoBody)
	request.Header.Set("Authorization", "Bearer "+page.Query().Get("api_key"))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %s (%v)", path, reply.Status, body, err)
	}
	return body
}

var twoSamples = map[string][]byte{"two.bin": lalttest.File(10, []int64{1, 2, 3}, []int64{4})}

func TestCommandLines(t *testing.T) {
	inFolder(t, twoSamples)
	for line, want := range map[string]struct {
		code   int
		phrase string
	}{
		"--help":                   {0, "--addr=HOST:PORT"},
		"info --help":              {0, "--json"},
		"--version":                {0, "laltweb "},
		"info two.bin":             {0, "min 1, p50 1, p90 3, p99 3, max 3; mean 2.00, std 1.00"},
		"index two.bin --part 0/1": {0, `"samples":2`},
		"info":                     {2, "give a PATH"},
		"--eos 4 info a=two.bin --json --bos 1 b=two.bin": {0, `"name": "b"`},
		"info absent.bin":                     {2, "absent.bin"},
		"absent.bin --addr 0":                 {2, "absent.bin"},
		"info two.bin --tokeniser x":          {2, "--tokenizer"},
		"info two.bin --tokenizer absent":     {2, "--tokenizer"},
		"info two.bin --dtype float32":        {2, "--dtype"},
		"info two.bin --seq-len 0":            {2, "--seq-len is 0"},
		"info two.bin --memory lots":          {2, "not a size"},
		"info two.bin --config absent.toml":   {2, "absent.toml"},
		"index two.bin --part 2/2":            {2, "from 0 to N-1"},
		"index two.bin --cache-dir two.bin/x": {1, "writing to the cache"},
	} {
		if code, stdout, stderr := laltweb(t, strings.Fields(line)...); code != want.code || !strings.Contains(stdout+stderr, want.phrase) {
			t.Errorf("%s: exit %d, want %d with %q:\n%s%s", line, code, want.code, want.phrase, stdout, stderr)
		}
	}
}

func TestInfoPrintsWhatTheServerLists(t *testing.T) {
	inFolder(t, twoSamples)
	t.Setenv("LALTWEB_VOCAB_SIZE", "77")
	page, _ := startServer(t, ".")
	httpGet(t, page, "/api/v1/datasets/two")
	_, printed, _ := laltweb(t, "info", ".", "--json")
	var compact bytes.Buffer
	err := json.Compact(&compact, []byte(printed))
	if served := httpGet(t, page, "/api/v1/datasets"); err != nil || compact.String()+"\n" != string(served) || !strings.Contains(printed, `"n_vocab": 77`) {
		t.Errorf("info prints %s\nand the server lists %s", &compact, served)
	}
	if code, _, stderr := laltweb(t, "health", "--addr", page.Host); code != 0 {
		t.Error(stderr)
	}
}

func TestDemoIsServedWithoutAPath(t *testing.T) {
	inFolder(t, nil)
	page, _ := startServer(t)
	var stats catalog.Stats
	if err := json.Unmarshal(httpGet(t, page, "/api/v1/datasets/demo"), &stats); err != nil || stats.State != catalog.Ready || stats.Tokenizer == nil {
		t.Errorf("got %+v (%v)", stats, err)
	}
	if page.RawQuery != "" {
		t.Errorf("%s asks for a key", page)
	}
}

func TestSignalFinishesRequestsInFlight(t *testing.T) {
	inFolder(t, twoSamples)
	page, stop := startServer(t, ".", "--no-auth")
	conn, err := net.Dial("tcp", page.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	const body = `{"indices":[1]}`
	fmt.Fprintf(conn, "POST /api/v1/datasets/two/batch HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
	replies := bufio.NewReader(conn)
	if line, _ := replies.ReadString('\n'); !strings.Contains(line, "100") {
		t.Fatalf("got %q", line)
	}
	go stop()
	for {
		probe, err := net.Dial("tcp", page.Host)
		if err != nil {
			break // The listener is closed, so the shutdown has begun.
		}
		probe.Close()
	}
	fmt.Fprint(conn, body)
	if rest, _ := io.ReadAll(replies); !bytes.Contains(rest, []byte(`"tokens":[4]`)) || stop() != 0 {
		t.Errorf("got %s and exit %d", rest, stop())
	}
}

func TestReadOnlyDataAndHome(t *testing.T) {
	inFolder(t, twoSamples)
	home, _ := filepath.Abs("two.bin") // Not even root can make a folder in a file.
	for name, value := range map[string]string{"LALTWEB_CACHE_DIR": "", "XDG_CACHE_HOME": "", "HOME": home} {
		t.Setenv(name, value)
	}
	_ = os.Chmod(".", 0o500)
	defer os.Chmod(".", 0o700) //nolint:errcheck // The clean-up would report it.
	code, stdout, _ := laltweb(t, "info", ".")
	if beside, _ := os.ReadDir("."); code != 0 || !strings.Contains(stdout, "two (ready)") || len(beside) != 1 {
		t.Errorf("exit %d with %d files in the folder:\n%s", code, len(beside), stdout)
	}
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	inFolder(t, twoSamples)
	if _, stdout, _ := laltweb(t, "info", "a\x1b[2J\u202eb=two.bin"); !strings.HasPrefix(stdout, `a\x1b[2J\u202eb (ready)`) {
		t.Errorf("got %q", stdout)
	}
}
