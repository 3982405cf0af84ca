package api

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"laltweb/internal/budget"
	"laltweb/internal/format/lalt/lalttest"
)

// withBudget sets the process's budget, so its test must not be parallel.
func withBudget(t *testing.T, bytes int64) {
	before := budget.Analyses.Limit() + budget.Pages.Limit() + budget.Replies.Limit() + budget.Results.Limit()
	budget.Set(bytes)
	t.Cleanup(func() { budget.Set(before) })
}

func serveLongSamples(t *testing.T) *site {
	samples := make([][]int64, 40)
	for i := range samples {
		samples[i] = make([]int64, 50_000+i)
		for k := range samples[i] {
			samples[i][k] = int64(10_000 + i + k%7)
		}
	}
	return serveFiles(t, files{"long.bin": lalttest.File(20_000, samples...)})
}

func TestASmallBudgetChangesNoReply(t *testing.T) {
	s := serveLongSamples(t)
	const path = "long/batch?size=40&seed=1&include=measures"
	want := s.get(path).body
	withBudget(t, 1<<20)
	if got := s.get(path).body; !bytes.Equal(want, got) || !bytes.Contains(got, []byte(`"measures":{"length":50039,`)) {
		t.Errorf("the reply has %d bytes, not %d, and ends in %s", len(got), len(want), got[len(got)-200:])
	}
}

func TestAClientThatStopsReadingHoldsUpNobody(t *testing.T) {
	s := serveLongSamples(t)
	withBudget(t, 1<<20) // One reply takes it all.
	stalled, err := net.Dial("tcp", s.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer stalled.Close()
	indices := strings.Repeat("0,", 300)
	fmt.Fprintf(stalled, "GET /api/v1/datasets/long/batch?indices=%s&api_key=%s HTTP/1.1\r\nHost: localhost\r\n\r\n", indices, testKey)
	if status, _ := bufio.NewReader(stalled).ReadString('\n'); !strings.Contains(status, " 200 ") {
		t.Fatalf("the first client got %q", status)
	}
	if r := s.get("long/samples/1?max_len=100"); r.StatusCode != http.StatusOK {
		t.Errorf("a small reply: %s", r.Status)
	}
	s.wantProblem("long/batch?size=8&wait=0", http.StatusServiceUnavailable, "too many large replies")
	if r := s.get("long/batch?size=8"); r.StatusCode != http.StatusOK {
		t.Errorf("a large reply: %s", r.Status)
	}
}
