package api

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/format/lalt/lalttest"
)

func TestBadParametersSayWhatToChange(t *testing.T) {
	s := serveFiles(t, smallSet)
	for path, phrase := range map[string]string{
		"small/samples/one":                        "give a whole number",
		"small/samples/0?maxlen=5":                 `no parameter "maxlen" here; this route takes: include, max_len`,
		"small/samples/0?max_len=-1":               "max_len is -1; give 0 or more",
		"small/samples/0?max_len=1.5":              `max_len is "1.5"`,
		"small/samples/0?max_len=1&max_len=2":      "give it one",
		"small/samples/0?include=txt":              "text, spans, labels and source",
		"small/samples/0?wait=soon":                "seconds",
		"small/samples/0?max_len=%zz":              "percent-encode",
		"small/samples?limit=10001":                "at most 10000",
		"small/samples?length=9..2":                "lower end first",
		"small/samples?length=2-9":                 "LO..HI",
		"small/samples?sort=size":                  "there are: index, length, trained",
		"small/batch?size=0":                       "1 or more",
		"small/batch?seed=99999999999999999999":    "below 2^63",
		"small/batch?indices=1&seed=2":             "leave out",
		"small/histogram?bins=1000000":             "at most",
		"small/packing":                            "seq_len is required",
		"small/samples?offset=9223372036854775807": "at most",
	} {
		s.wantProblem(path, 400, phrase)
	}
}

func TestParametersAsPeopleTypeThem(t *testing.T) {
	s := serveFiles(t, smallSet, withByteTokenizer)
	want := string(s.get("small/samples/2?max_len=2&include=text,source").body)
	for _, path := range []string{
		"small/samples/2/?max_len=2.0&include=['text',+'source']",
		"small/samples/2.0?max_len=+2+&include=Text&include=SOURCE&start=&_=1700000000",
		"small/samples/2?max_len=2&max_len=2&include=text,+source&wait=1e1",
	} {
		if got := string(s.get(path).body); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func FuzzParameters(f *testing.F) {
	f.Add("max_len=2&include=text&length=1..3&sort=-length&indices=[1,2]&seed=1e3&wait=0.5")
	f.Fuzz(func(t *testing.T, query string) {
		var p params
		p.parse(query)
		v, page := p.view(), p.page()
		lengths, _ := dataset.ParseRange(p.text("length"))
		p.filter()
		wait, _ := p.seconds("wait")
		p.integers("indices")
		if v.MaxLen < 0 || page.offset+page.limit < 0 || page.limit > maxLimit || lengths.Lo > lengths.Hi || wait < 0 {
			t.Errorf("out of range: %+v %+v %+v %v", v, page, lengths, wait)
		}
	})
}

func TestConditionalRequests(t *testing.T) {
	s := serveFiles(t, smallSet)
	s.get("small")
	for _, path := range []string{"/api/v1/datasets", "small", "small/histogram", "small/samples/0", "small/batch?seed=1", "/"} {
		whole := s.get(path)
		etag := whole.Header.Get("ETag")
		if r := s.get(path, "If-None-Match", `"other", `+etag); !strings.HasPrefix(etag, `W/"`) || r.StatusCode != http.StatusNotModified {
			t.Errorf("%s with %s: %s", path, etag, r.Status)
		}
		if r := s.get("small/samples/1", "If-None-Match", etag); r.StatusCode != http.StatusOK {
			t.Errorf("the ETag of %s matches another answer", path)
		}
		head := s.do(http.MethodHead, path, "", "Accept-Encoding", "identity")
		if len(head.body) != 0 || head.Header.Get("Content-Length") != strconv.Itoa(len(whole.body)) {
			t.Errorf("HEAD %s: %v", path, head.Header)
		}
	}
	fetch[sampleJSON](s, "small/samples/0?revision="+s.get("small").Header.Get("X-Revision"))
	s.wantProblem("small/samples/0?revision=old", 409, "not old")
}

func TestCompression(t *testing.T) {
	s := serveFiles(t, files{"long.bin": lalttest.File(10, slices.Repeat([]int64{1, 2, 3}, 1000))})
	want := s.get("long/samples/0", "Accept-Encoding", "identity").body
	for encoding, open := range map[string]func(io.Reader) (io.Reader, error){
		"gzip": func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		"zstd": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
	} {
		r := s.get("long/samples/0", "Accept-Encoding", encoding)
		decoder, err := open(bytes.NewReader(r.body))
		if err != nil || r.Header.Get("Content-Encoding") != encoding {
			t.Fatalf("%s: %v, %v", encoding, err, r.Header)
		}
		if got, _ := io.ReadAll(decoder); !bytes.Equal(got, want) {
			t.Errorf("%s changes the reply", encoding)
		}
	}
}

func TestBasePathWorksStrippedOrNot(t *testing.T) {
	s := serveFiles(t, smallSet, func(_ *catalog.Options, o *Options) { o.BasePath = CleanBasePath("user/a b/proxy/") })
	for _, path := range []string{"/user/a%20b/proxy/api/v1/datasets/small", "/api/v1/datasets/small", "/user/a%20b/proxy/"} {
		if r := s.get(path); r.StatusCode != http.StatusOK {
			t.Errorf("%s: %s", path, r.Status)
		}
	}
	if to := s.get("/user/a%20b/proxy?x=1").Header.Get("Location"); to != "/user/a%20b/proxy/?x=1" {
		t.Errorf("redirected to %q", to)
	}
}

func TestMetrics(t *testing.T) {
	s := serveFiles(t, smallSet)
	s.get("small/samples/0")
	s.get("small/samples/9")
	body := s.get("/metrics").body
	for _, want := range []string{
		`laltweb_dataset_tokens{dataset="small"} 12`,
		`laltweb_dataset_state{dataset="small",state="ready"} 1`,
		`laltweb_dataset_state{dataset="small",state="failed"} 0`,
		`laltweb_dataset_length{dataset="small",quantile="0.5"} 3`,
		`laltweb_http_requests_total{code="404",route="/api/v1/datasets/{name}/samples/{index}"} 1`,
		`laltweb_http_request_duration_seconds_count{route="/api/v1/datasets/{name}/samples/{index}"} 2`,
	} {
		if !bytes.Contains(body, []byte(want+"\n")) {
			t.Errorf("no line %s", want)
		}
	}
	if problems, err := promlint.New(bytes.NewReader(body)).Lint(); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestHEADDescribesTheEncodingOfGET(t *testing.T) {
	s := serveFiles(t, smallSet)
	get, head := s.get("/openapi.yaml", "Accept-Encoding", "gzip"), s.do(http.MethodHead, "/openapi.yaml", "", "Accept-Encoding", "gzip")
	length := head.Header.Get("Content-Length")
	if head.Header.Get("Content-Encoding") != "gzip" || length != "" && length != strconv.Itoa(len(get.body)) {
		t.Errorf("GET has %d bytes, and HEAD says %v", len(get.body), head.Header)
	}
}
