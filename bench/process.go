package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

func (b *bench) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// run returns a command's output.
func (b *bench) run(args ...string) []byte {
	output, err := b.command(args...).Output()
	if err != nil {
		panic(fmt.Errorf("%s: %w", strings.Join(args, " "), err))
	}
	return output
}

// A peerResult is what a peer prints: its time, and its answer, which laltweb's must equal.
type peerResult struct{ Seconds, Answer float64 }

func (b *bench) peer(args ...string) (result peerResult) {
	check(json.Unmarshal(b.run(args...), &result))
	return result
}

// python returns the start of a command line that runs one of the Python peers.
func (b *bench) python(script string, args ...string) []string {
	if b.Python == "" {
		b.Python = b.path("python", "bin", "python")
		if _, err := os.Stat(b.Python); err != nil {
			b.run("micromamba", "create", "-q", "-y", "-p", b.path("python"), "-f", "bench/environment.yml")
		}
	}
	// Some machines pin OpenBLAS to an old kernel, which would slow numpy.
	return append([]string{"env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", b.Python, "-B", "bench/peers/" + script}, args...)
}

// loader returns the C peer, compiled against the header that the caller gave.
func (b *bench) loader() string {
	if b.Loader == "" {
		panic("give the path of lal_data_loader.h with --loader")
	}
	b.run("cc", "-O2", "-DLAL_DATA_LOADER_IMPLEMENTATION", "-include", b.Loader, "-o", b.path("loader"), "bench/peers/loader.c")
	return b.path("loader")
}

// A server is a process that has printed its URL.
type server struct {
	*exec.Cmd
	base string
}

func (b *bench) start(args ...string) *server {
	s := &server{Cmd: b.command(args...)}
	stdout := must(s.StdoutPipe())
	check(s.Start())
	line := must(bufio.NewReader(stdout).ReadString('\n'))
	s.base = "http://" + must(url.Parse(strings.TrimSpace(line))).Host
	return s
}

// laltweb returns the command line of a server with default settings.
func (b *bench) laltweb(args ...string) []string {
	return append([]string{b.binary, "--addr=127.0.0.1:0", "--log-level=warn", "--cache-dir=" + b.path("cache")}, args...)
}

func (b *bench) emptyCache() { check(os.RemoveAll(b.path("cache"))) }

func (s *server) stop() {
	_ = s.Process.Signal(syscall.SIGTERM)
	_ = s.Wait()
}

var client = http.Client{Transport: &http.Transport{DisableCompression: true}}

// request asks for a path, in an encoding unless that is empty. A path without a leading slash is under /api/v1/datasets/.
func (s *server) request(ctx context.Context, path, encoding string) *http.Request {
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, s.url(path), http.NoBody))
	if encoding != "" {
		request.Header.Set("Accept-Encoding", encoding)
	}
	return request
}

// get writes a reply to out. The request ends with the server.
func (s *server) get(path, encoding string, out io.Writer) {
	reply := must(client.Do(s.request(context.Background(), path, encoding))) //nolint:bodyclose // It is, below.
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		panic(fmt.Sprintf("%s: %s %s", path, reply.Status, must(io.ReadAll(reply.Body))))
	}
	must(io.Copy(out, reply.Body))
}

func (s *server) url(path string) string {
	if strings.HasPrefix(path, "/") {
		return s.base + path
	}
	return s.base + "/api/v1/datasets/" + path
}

// time returns the seconds that the requests take, one after another.
func (s *server) time(paths ...string) float64 {
	return timed(func() {
		for _, path := range paths {
			s.get(path, "", io.Discard)
		}
	})
}

// field returns the first number of that name in a JSON reply.
func (s *server) field(path, name string) float64 {
	var body strings.Builder
	s.get(path, "", &body)
	return numberAfter(`"`+name+`":`, body.String())
}

// privateMemory returns the bytes that the process holds, apart from mapped files. It is 0 once the process has ended.
func privateMemory(cmd *exec.Cmd) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	if !bytes.Contains(status, []byte("RssAnon")) {
		return 0
	}
	return 1024 * numberAfter("RssAnon:", string(status))
}

func numberAfter(label, text string) float64 {
	found := regexp.MustCompile(regexp.QuoteMeta(label) + `\s*([-+.\de]+)`).FindStringSubmatch(text)
	if found == nil {
		panic(fmt.Sprintf("no %s in %.500s", label, text))
	}
	return must(strconv.ParseFloat(found[1], 64))
}

// agree stops the run if laltweb and a peer did not do the same work.
func agree(what string, ours, theirs float64) {
	if math.Abs(ours-theirs) > 1e-4*math.Abs(theirs) || ours != theirs && ours == math.Trunc(ours) && theirs == math.Trunc(theirs) {
		panic(fmt.Sprintf("%s: laltweb answers %v and the peer %v", what, ours, theirs))
	}
}

func (s *server) awaitReady() {
	var listing struct{ Datasets []struct{ Name string } }
	var body bytes.Buffer
	s.get("/api/v1/datasets", "", &body)
	check(json.Unmarshal(body.Bytes(), &listing))
	for _, d := range listing.Datasets {
		s.time(d.Name)
	}
}
