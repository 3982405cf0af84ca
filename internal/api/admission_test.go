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
	"laltweb/internal/pool"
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

func TestASmallBudgetChangesNoColumn(t *testing.T) {
	var lines strings.Builder
	for i := range 30 {
		fmt.Fprintf(&lines, `{"input_ids":[%d,5],"text":"%d%s"}`+"\n", i, i, strings.Repeat(" word", 20_000))
	}
	s := serveFiles(t, files{"books.jsonl": []byte(lines.String())})
	const path = "books/batch?size=30&seed=1&include=columns"
	want := s.get(path).body
	withBudget(t, 1<<20)
	if got := s.get(path).body; !bytes.Equal(want, got) || bytes.Count(got, []byte(" word")) != 30*20_000 {
		t.Errorf("the reply has %d bytes, not %d", len(got), len(want))
	}
}

// stall sends the start of an exchange, and then neither writes nor reads more than the reply's first line.
func (s *site) stall(request, wantStatus string) {
	s.Helper()
	conn, err := net.Dial("tcp", s.Listener.Addr().String())
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = conn.Close() })
	fmt.Fprint(conn, request)
	if status, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, wantStatus) {
		s.Fatalf("the stalling client got %q", status)
	}
}

var hugeBatch = "GET /api/v1/datasets/long/batch?indices=" + strings.Repeat("0,", 300) + " HTTP/1.1\r\nHost: localhost\r\n"

func TestAClientThatStopsReadingHoldsUpNobody(t *testing.T) {
	s := serveLongSamples(t)
	withBudget(t, 1<<20) // One reply takes it all.
	s.stall(hugeBatch+"\r\n", " 200 ")
	if r := s.get("long/samples/1?max_len=100"); r.StatusCode != http.StatusOK {
		t.Errorf("a small reply: %s", r.Status)
	}
	s.wantProblem("long/batch?size=8&wait=0", http.StatusServiceUnavailable, "too many large replies")
	if r := s.get("long/batch?size=8"); r.StatusCode != http.StatusOK {
		t.Errorf("a large reply: %s", r.Status)
	}
}

func TestClientsThatStopReadingGiveUpTheirTurns(t *testing.T) {
	s := serveLongSamples(t)
	for _, encoding := range []string{"", "Accept-Encoding: gzip\r\n"} {
		for range pool.Workers() + 1 { // The last is answered only if another gives way.
			s.stall(hugeBatch+encoding+"\r\n", " 200 ")
		}
	}
	if r := s.get("long/batch?size=8", "Accept-Encoding", "gzip"); r.StatusCode != http.StatusOK {
		t.Errorf("a large reply: %s", r.Status)
	}
}

func TestAClientThatStopsSendingHoldsUpNobody(t *testing.T) {
	s := serveLongSamples(t)
	const head = "POST /api/v1/datasets/long/batch HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
	s.stall(fmt.Sprintf(head, maxBodyBytes)+strings.Repeat(" ", smallReply), " 100 ")
	s.eventually("the body takes all the memory for inputs", func() bool { return inputs.Reserved() == inputs.Limit() })
	body := `{"max_len": 1, "indices": [` + strings.Repeat("39,", 20_000) + `0]}`
	if r := s.do(http.MethodPost, "long/batch", body); bytes.Count(r.body, []byte(`"index":39,`)) != 20_000 {
		t.Errorf("another large body: %s: %.200s", r.Status, r.body)
	}
}

func TestADownloadLeavesTheMemoryForInputsToOthers(t *testing.T) {
	s := serveLongSamples(t)
	body := `{"indices": [` + strings.Repeat("0,", 300) + strings.Repeat(" ", smallReply) + `0]}`
	s.stall(fmt.Sprintf("POST /api/v1/datasets/long/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body), " 200 ")
	if held := inputs.Reserved(); held != 0 {
		t.Errorf("it holds %d bytes", held)
	}
}

func TestAChunkedBodyIsChargedForItsSize(t *testing.T) {
	s := serveLongSamples(t)
	body := `{"indices": [` + strings.Repeat("0,", 300) + strings.Repeat(" ", smallReply/8) + `0]}`
	withBudget(t, 4*maxBodyBytes*bodyMemory) // The largest body would take all that replies have.
	s.stall(fmt.Sprintf("POST /api/v1/datasets/long/batch HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n",
		len(body), body), " 200 ")
	if r := s.get("long/batch?size=8&wait=0"); r.StatusCode != http.StatusOK {
		t.Errorf("a large reply: %s", r.Status)
	}
}
