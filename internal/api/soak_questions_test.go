package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
)

// soakRoutes are under a dataset, or else start with /api. A %d becomes a number from 0 to 999.
var soakRoutes = []string{
	"", "/shards", "/locate?token=%d", "/samples/%d", "/samples/%d?include=text,spans", "/batch?seed=%d&size=64", "/batch?seed=%d&format=npz",
	"/samples?sort=-length&length=..%d&limit=20", "/histogram?bins=1%d", "/packing?seq_len=1%d", "/export?length=%d..",
	"/findings", "/duplicates", "/tokens?limit=2", "/tokens/%d", "/search?ids=%d", "/search?q=%d&wait=0", "/compare/still",
	"/samples?where=trained<%d&sort=-repeated&include=measures&limit=20", "/samples?not_in=still&not_match=%d&limit=5",
	"/histogram?of=trained&bins=1%d", "/groups?by=length&limit=1000", "/map?bins=1%d", "/training",
	"/export?format=parquet&length=..%d&shuffle=1", "/export?format=megatron&dry_run=true&where=index<%d",
	"/search?regex=[a-z]%d", "/duplicates?similarity=0.8", "/duplicates/%d", "/tokenize?text=%d",
	"/leaks", "/leaks/still?limit=3", "/leaks/quiz?limit=1%d", "/leaks/quiz/%d",
	"/api/v1/datasets", "/api/v1/passed-over", "/api/v1/access", "/api/v1/runs",
	"/api/v1/runs/blend", "/api/v1/runs/blend/steps/1%d?include=text,findings", "/api/v1/runs/blend/seen?dataset=web_1&index=7",
	"/api/v1/runs/blend/timeline?bins=1%d",
	"/api/v1/runs/live", "/api/v1/runs/live/steps/1%d?sort=unusual", "/api/v1/runs/live/steps/1%d?format=npz",
	"/api/v1/runs/live/seen?index=%d", "/api/v1/runs/live/timeline?bins=1%d",
	"/api/v1/tensors", "/api/v1/tensors/m.safetensors", "/api/v1/tensors/m.safetensors/values?name=odd&limit=%d",
	"/api/v1/tensors/m.safetensors/reduce?name=odd&op=max",
}

// A question is one request of the soak.
type question struct {
	// dataset is empty for a route that is under none.
	dataset, route, path string
	// posted sends the parameters as a JSON body, and compressed asks for gzip.
	posted, compressed bool
}

func newQuestion(dataset, route string, number int) question {
	route = strings.Replace(route, "%d", fmt.Sprint(number), 1)
	if strings.HasPrefix(route, "/api") {
		return question{route: route, path: route}
	}
	return question{dataset: dataset, route: route, path: "/api/v1/datasets/" + dataset + route}
}

func (s *soak) randomQuestion(random *rand.Rand) question {
	q := newQuestion([]string{"live", "live", "still", "prose"}[random.IntN(4)], soakRoutes[random.IntN(len(soakRoutes))], random.IntN(1000))
	path, _, _ := strings.Cut(q.path, "?")
	// A list's link to its next page leaves out what was in the body.
	q.posted = s.router.Match(chi.NewRouteContext(), http.MethodPost, path) && !strings.Contains(q.route, "limit") && random.IntN(2) == 0
	q.compressed = random.IntN(2) == 0
	return q
}

// isLive reports whether the question is about the file that is being rewritten.
func (q question) isLive() bool { return strings.Contains(q.path, "/live") }

// send pauses between the reply's headers and its body.
func (q question) send(ctx context.Context, to *site, pause time.Duration) (reply, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, to.URL+q.path, http.NoBody)
	if q.posted {
		body, _ := json.Marshal(request.URL.Query())
		request, _ = http.NewRequestWithContext(ctx, http.MethodPost, to.URL+request.URL.Path, strings.NewReader(string(body)))
	}
	if !q.compressed {
		request.Header.Set("Accept-Encoding", "identity")
	}
	response, err := to.Client().Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	time.Sleep(pause)
	body, err := io.ReadAll(response.Body)
	return reply{response, body}, err
}

func TestSoakAsksEveryRoute(t *testing.T) {
	s, asked := serveSoakFiles(t, firstGeneration), map[string]bool{}
	for _, route := range soakRoutes {
		q := newQuestion("prose", route, 150)
		r := s.get(q.path)
		if asked[s.router.Find(chi.NewRouteContext(), http.MethodGet, r.Request.URL.Path)] = true; r.StatusCode/100 != 2 {
			t.Errorf("%s: %s", q.path, r.body)
		}
	}
	for _, route := range s.router.Routes() {
		if strings.HasPrefix(route.Pattern, "/api/") && !asked[route.Pattern] {
			t.Errorf("soakRoutes lacks %s", route.Pattern)
		}
	}
}
