package api

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"
)

func TestRouterAndContractListTheSameRoutes(t *testing.T) {
	document, err := contract()
	if err != nil {
		t.Fatal(err)
	}
	var described, served []string
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	_ = chi.Walk(serveFiles(t, nil).router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method != http.MethodHead && route != "/static/*" {
			served = append(served, method+" "+route)
		}
		return nil
	})
	slices.Sort(described)
	slices.Sort(served)
	if diff := cmp.Diff(described, served); diff != "" {
		t.Errorf("(-openapi.yaml +router):\n%s", diff)
	}
}

// A route names its parameters when it refuses an unknown one.
func TestDatasetRoutesTakeTheParametersOfTheContract(t *testing.T) {
	document, err := contract()
	if err != nil {
		t.Fatal(err)
	}
	s := serveFiles(t, smallSet, withByteTokenizer)
	fill := strings.NewReplacer("{name}", "small", "{other}", "small", "{index}", "0", "{id}", "0")
	for path, item := range document.Paths.Map() {
		if !strings.Contains(path, "{name}") {
			continue
		}
		var described []string
		for _, parameter := range item.Get.Parameters {
			if parameter.Value.In == "query" {
				described = append(described, parameter.Value.Name)
			}
		}
		slices.Sort(described)
		body := s.get(fill.Replace(path) + "?bogus=1").body
		if taken := regexp.MustCompile(`takes: ([^"]*)`).FindSubmatch(body); taken == nil || string(taken[1]) != strings.Join(described, ", ") {
			t.Errorf("%s is described with %v, but says %s", path, described, body)
		}
	}
}

func TestServerRoutes(t *testing.T) {
	s := serveFiles(t, smallSet)
	s.get("small")
	for _, path := range []string{"/", "/openapi.yaml", "/openapi.json", "/healthz", "/readyz", "/metrics"} {
		if r := s.get(path); r.StatusCode != http.StatusOK || len(r.body) == 0 {
			t.Errorf("%s: %s", path, r.Status)
		}
	}
	if policy := s.get("/").Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
		t.Errorf("the page's policy is %q", policy)
	}
	s.wantProblem("/api/v2", 404, "/openapi.yaml lists them")
	s.wantProblem("/static/../go.mod", 404, "no file")
	if r := s.do(http.MethodDelete, "small", ""); r.StatusCode != http.StatusMethodNotAllowed {
		t.Errorf("DELETE: %s", r.Status)
	}
}
