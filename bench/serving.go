package main

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	emptyServerCommand = "serve-nothing"
	fixedServerCommand = "serve-copy"
	// meanServedLength is that of long's samples at max_len=512.
	meanServedLength = 330
)

// serveNothing is the empty net/http handler that polling is held against.
func serveNothing() error { return serveOnLoopback(func(http.ResponseWriter, *http.Request) {}) }

// serveCopy answers every request with the reply that a URL gave once. No handler that sends as much can be faster.
func serveCopy(url string) error {
	reply := must(client.Get(url)) //nolint:noctx // The process ends with the run.
	body := must(io.ReadAll(reply.Body))
	check(reply.Body.Close())
	reply.Header.Del("Date")
	names := slices.Collect(maps.Keys(reply.Header))
	return serveOnLoopback(func(w http.ResponseWriter, _ *http.Request) {
		header := w.Header()
		for _, name := range names {
			header[name] = reply.Header[name]
		}
		_, _ = w.Write(body)
	})
}

func serveOnLoopback(handler http.HandlerFunc) error {
	listener := must(net.Listen("tcp", "127.0.0.1:0")) //nolint:noctx // The process ends with the run.
	fmt.Println("http://" + listener.Addr().String())
	return http.Serve(listener, handler)
}

// typicalSample returns the URL of a sample whose reply is of the mean size.
func typicalSample(s *server) string {
	index := s.field(fmt.Sprintf("long/samples?length=%d..%[1]d&limit=1&max_len=0", meanServedLength), "index")
	return s.url(fmt.Sprintf("long/samples/%.0f?max_len=512", index))
}

func (b *bench) startOnOneCore(args ...string) *server {
	return b.start(append([]string{"taskset", "-c", "0"}, args...)...)
}

// load returns a measurement of the seconds a request takes, under wrk on the
// other core. A %d in the path becomes a random number below n.
func (b *bench) load(s *server, path string, n int, headers ...string) func() float64 {
	args := []string{"taskset", "-c", "1", "wrk", "-t1", "-c32", fmt.Sprintf("-d%.0fs", b.Duration.Seconds()), "-s", "bench/peers/random.lua"}
	for _, header := range headers {
		args = append(args, "-H", header)
	}
	args = append(args, s.base, "--", strings.TrimPrefix(s.url(path), s.base), fmt.Sprint(n))
	return func() float64 {
		output := string(b.run(args...))
		if strings.Contains(output, "Non-2xx") || strings.Contains(output, "Socket errors") {
			panic(path + ": " + output)
		}
		return 1 / numberAfter("Requests/sec:", output)
	}
}

func (b *bench) serving() {
	long, short := b.warmData("long"), b.warmData("short")
	ours := b.startOnOneCore(b.laltweb(long, short)...)
	defer ours.stop()
	peer := b.startOnOneCore(b.python("server.py", filepath.Join(long, "long.bin"))...)
	defer peer.stop()
	empty := b.startOnOneCore(must(os.Executable()), emptyServerCommand)
	defer empty.stop()
	fixed := b.startOnOneCore(must(os.Executable()), fixedServerCommand, typicalSample(ours))
	defer fixed.stop()
	samples := int(ours.field("long", "n_samples"))
	ours.time("short")
	agree("a sample's length", ours.field("long/samples/77?max_len=1", "length"), peer.field("long/samples/77?max_len=1", "length"))

	for _, row := range [][]string{
		{"One sample over HTTP", "long/samples/%d?max_len=512"},
		{"Batch of 64 x 512 as JSON", "long/batch?size=64&max_len=512&seed=%d"},
		{"The same with gzip, as `requests` asks", "long/batch?size=64&max_len=512&seed=%d", "Accept-Encoding: gzip"},
	} {
		times := b.medians(b.load(ours, row[1], samples, row[2:]...), b.load(peer, row[1], samples, row[2:]...))
		b.report.compare(row[0], rate, times[0], "FastAPI", times[1], 2)
	}
	times := b.medians(b.load(empty, "/", 1), b.load(ours, "short", 1), b.load(ours, "short/histogram", 1),
		b.load(ours, "long/samples/%d?max_len=512", samples), b.load(fixed, "long/samples/%d?max_len=512", samples))
	b.report.compare("One sample over HTTP", rate, times[3], "empty handler", times[0], 0.7)
	b.report.compare("A fixed copy of that reply, from a bare handler", rate, times[4], "empty handler", times[0], 0)
	b.report.compare("Polling stats, short", rate, times[1], "empty handler", times[0], 0.6)
	b.report.compare("Polling a histogram, short", rate, times[2], "empty handler", times[0], 0.6)
	b.memory(short)
}

func (b *bench) memory(short string) {
	b.emptyCache()
	s := b.start(b.laltweb(short)...)
	defer s.stop()
	samples := int(s.field("short", "n_samples"))
	private := privateMemory(s.Cmd)
	for range b.Repeats {
		b.load(s, "short/samples/%d", samples)()
		private = max(private, privateMemory(s.Cmd))
	}
	b.report.record("Private memory while serving short under load", megabytes, private, 120e6)
}
