//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"laltweb/internal/format/lalt/lalttest"
)

const childArguments = "TEST_CHILD_ARGUMENTS"

// TestAsChild is the program, when underUlimit starts the test binary.
func TestAsChild(t *testing.T) {
	line := os.Getenv(childArguments)
	if line == "" {
		t.Skip("only other tests run this")
	}
	os.Exit(run(t.Context(), strings.Fields(line), os.Stdout, os.Stderr))
}

// underUlimit returns a command line that may have only so many files open.
func underUlimit(t *testing.T, files int, line string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil || exec.CommandContext(t.Context(), self, "-test.run=^$").Run() != nil {
		t.Skip("the test binary cannot start itself, as under an emulator")
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$0" -test.run=^TestAsChild$`, files), self)
	cmd.Env = append(os.Environ(), childArguments+"="+line)
	return cmd
}

func inFolderOfShards(t *testing.T, n int) {
	shards := map[string][]byte{}
	for i := range int64(n) {
		shards[fmt.Sprintf("data/part_%04d.bin", i)] = lalttest.File(2000, []int64{i, 1}, []int64{2, i, 3})
	}
	inFolder(t, shards)
}

func TestManyShardsOpenWithFewDescriptors(t *testing.T) {
	inFolderOfShards(t, 1000)
	for _, files := range []int{256, 32} {
		t.Setenv("LALTWEB_CACHE_DIR", t.TempDir())
		out, err := underUlimit(t, files, "info data --json").CombinedOutput()
		if err != nil || !strings.Contains(string(out), `"state": "ready"`) || !strings.Contains(string(out), `"n_samples": 2000`) {
			t.Errorf("with %d descriptors: %v\n%s", files, err, out)
		}
	}
}

func TestServerAnswersWithMoreClientsThanDescriptors(t *testing.T) {
	inFolderOfShards(t, 300)
	server := underUlimit(t, 128, "shards=data --no-auth --addr=127.0.0.1:0")
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has ended it by then.
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	page, err := url.Parse(strings.TrimSpace(line))
	if err != nil {
		t.Fatal(err)
	}
	for client := range 200 { // Each asks once, and stays connected.
		conn, err := net.Dial("tcp", page.Host)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		fmt.Fprintf(conn, "GET /api/v1/datasets/shards/samples/%d HTTP/1.1\r\nHost: localhost\r\n\r\n", 3*client)
		if status, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, " 200 ") {
			t.Fatalf("client %d got %q (%v)", client, status, err)
		}
	}
	httpGet(t, page, "/healthz")
}
