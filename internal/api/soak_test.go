package api

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/zeebo/xxh3"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

var soakTime = flag.Duration("soak", 3*time.Second, "how long TestSoak runs")

// In generation g of the soaked file, every token is g, and sample i has
// soakLength(g, i) of them. So any mix of two generations shows in one reply.
func soakLength(generation, sample int64) int64 { return 1 + (generation*31+sample*7)%200 }

func soakFile(generation int64) []byte {
	samples := make([][]int64, 1000+generation%7*500)
	for i := range samples {
		samples[i] = slices.Repeat([]int64{generation}, int(soakLength(generation, int64(i))))
	}
	return lalttest.File(30_000, samples...)
}

type soak struct {
	*site
	cacheDir string
	// generations has the one that each revision has shown.
	generations sync.Map
	// answers has the hash of each recent answer, by revision and route.
	answers                     *lru.Cache[[2]string, uint64]
	answered, refused, rewrites atomic.Int64
}

// TestSoak has mixed clients read while the file is rewritten and the cache wiped.
// The long run is: go test ./internal/api -run Soak -v -soak 10m -timeout 15m.
func TestSoak(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody cut a mapped file")
	}
	s := &soak{}
	s.answers, _ = lru.New[[2]string, uint64](4096)
	s.site = serveFiles(t, files{"live.bin": soakFile(1), "still.bin": soakFile(2)}, withByteTokenizer,
		func(c *catalog.Options, _ *Options) { s.cacheDir = c.CacheDir })
	s.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = 64
	ctx, cancel := context.WithTimeout(t.Context(), *soakTime)
	defer cancel()

	var all sync.WaitGroup
	all.Go(func() { s.rewrite(ctx) })
	for client := range uint64(64) {
		all.Go(func() {
			for random := rand.New(rand.NewPCG(client, 0)); ctx.Err() == nil && !t.Failed(); {
				s.ask(ctx, random, client%8)
			}
		})
	}
	for range 10 {
		time.Sleep(*soakTime / 10)
		t.Logf("%s; %d answers, %d refusals, %d rewrites", resourcesInUse(), s.answered.Load(), s.refused.Load(), s.rewrites.Load())
	}
	all.Wait()
	if s.answered.Load() == 0 {
		t.Error("nothing was answered")
	}
}

func (s *soak) rewrite(ctx context.Context) {
	random, path := rand.New(rand.NewPCG(0, 1)), filepath.Join(s.dir, "live.bin")
	for generation := int64(3); ctx.Err() == nil; generation++ {
		time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
		switch data := soakFile(generation % 30_000); random.IntN(3) {
		case 0:
			storagetest.Write(s, s.dir, files{".new": data})
			_ = os.Rename(filepath.Join(s.dir, ".new"), path)
		case 1:
			_ = os.RemoveAll(s.cacheDir)
			fallthrough
		default: // as LALT's writer does it
			file, err := os.Create(path)
			if err != nil {
				s.Error(err)
				return
			}
			for piece := range slices.Chunk(data, 100_003) {
				_, _ = file.Write(piece)
				time.Sleep(time.Millisecond)
			}
			_ = file.Close()
		}
		s.rewrites.Add(1)
	}
}

var soakRoutes = []string{
	"", "/samples/%d", "/samples/%d?include=text,spans", "/batch?seed=%d&size=64", "/batch?seed=%d&format=npz",
	"/samples?sort=-length&length=..%d&limit=20", "/histogram?bins=1%d", "/packing?seq_len=1%d", "/export?length=%d..",
	"/findings", "/duplicates", "/tokens?limit=2", "/search?ids=%d", "/search?q=%d&wait=0", "/compare/still",
	"/samples?where=trained<%d&sort=-repeated&include=measures&limit=20", "/samples?not_in=still&not_match=%d&limit=5",
	"/histogram?of=trained&bins=1%d", "/groups?by=length&limit=1000", "/map?bins=1%d", "/training",
	"/export?format=parquet&length=..%d&shuffle=1", "/export?format=megatron&dry_run=true&where=index<%d",
	"/search?regex=[a-z]%d", "/duplicates?similarity=0.8", "/leaks/still?limit=3", "/tokenize?text=%d",
}

// ask sends one request. Clients of kind 0 hang up early, and those of kind 1 read slowly.
func (s *soak) ask(ctx context.Context, random *rand.Rand, kind uint64) {
	route := strings.Replace(soakRoutes[random.IntN(len(soakRoutes))], "%d", fmt.Sprint(random.IntN(1000)), 1)
	name := []string{"live", "live", "still"}[random.IntN(3)]
	if kind == 0 {
		var hangUp context.CancelFunc
		ctx, hangUp = context.WithTimeout(ctx, time.Duration(random.IntN(5000))*time.Microsecond)
		defer hangUp()
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/api/v1/datasets/"+name+route, http.NoBody)
	response, err := s.Client().Do(request)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		if kind == 1 {
			time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		}
		body, err = io.ReadAll(response.Body)
	}
	switch {
	case ctx.Err() != nil || os.IsTimeout(err): // A dial may time out just before its context does.
	case err != nil && name == "live" && strings.HasPrefix(route, "/export"): // It aborts when the file changes.
	case err != nil:
		s.Errorf("%s%s: %v", name, route, err)
	case response.StatusCode == http.StatusOK:
		s.answered.Add(1)
		s.verify(route, response.Header.Get("X-Revision"), body)
	case response.StatusCode == http.StatusAccepted, bytes.Contains(body, []byte("nothing_kept")):
	case bytes.Contains(body, []byte("unexpected failure")) || name == "still" && response.StatusCode != http.StatusServiceUnavailable:
		s.Errorf("%s%s: %s", name, route, body)
	default: // A half-written file lacks samples, or a header.
		s.refused.Add(1)
	}
}

func (s *soak) verify(route, revision string, body []byte) {
	hash := xxh3.Hash(body)
	if earlier, seen, _ := s.answers.PeekOrAdd([2]string{revision, route}, hash); seen && earlier != hash {
		s.Errorf("%s has a second answer for one revision: %.500s", route, body)
	}
	switch {
	case strings.HasPrefix(route, "/samples"), strings.HasPrefix(route, "/export?length"), strings.HasSuffix(route, "size=64"):
		s.verifySamples(route, revision, body)
	case strings.HasPrefix(route, "/histogram"), strings.HasPrefix(route, "/groups"), strings.HasPrefix(route, "/map"), route == "/training":
		s.verifyTotals(route, revision, body)
	}
}

// verifyTotals checks that an answer's samples and tokens add up to those of its revision's generation.
func (s *soak) verifyTotals(route, revision string, body []byte) {
	var got struct {
		Counts, Tokens []int64
		Groups, Bins   []group
		Samples        int64 `json:"n_examples"`
		Trained        int64 `json:"n_trained_tokens"`
	}
	if err := json.Unmarshal(body, &got); err != nil {
		s.Errorf("%s: %v", route, err)
	}
	samples, tokens := got.Samples, got.Trained
	for i := range got.Counts {
		samples, tokens = samples+got.Counts[i], tokens+got.Tokens[i]
	}
	for _, part := range append(got.Groups, got.Bins...) {
		samples, tokens = samples+part.Samples, tokens+part.Tokens
	}
	if generation, known := s.generations.Load(revision); known {
		for i := range samples {
			tokens -= soakLength(generation.(int64), i)
		}
		if tokens != 0 {
			s.Errorf("%s is off by %d tokens in generation %d", route, tokens, generation)
		}
	}
}

func (s *soak) verifySamples(route, revision string, body []byte) {
	for line := range bytes.Lines(body) {
		var got struct {
			sampleJSON
			Samples []sampleJSON
		}
		if err := json.Unmarshal(line, &got); err != nil {
			s.Errorf("%s: %v", route, err)
		}
		if got.Tokens != nil {
			got.Samples = []sampleJSON{got.sampleJSON}
		}
		for _, sample := range got.Samples {
			generation, _ := s.generations.LoadOrStore(revision, sample.Tokens[0])
			if g := generation.(int64); !slices.Equal(sample.Tokens, slices.Repeat([]int64{g}, int(soakLength(g, sample.Index)))) {
				s.Errorf("%s mixes versions: sample %d of generation %d is %v", route, sample.Index, g, sample.Tokens)
			}
		}
	}
}

func resourcesInUse() string {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/proc/self/fd")
	mappings, _ := os.ReadFile("/proc/self/maps")
	return fmt.Sprintf("heap %d MB, %d goroutines, %d open files, %d mapped data files",
		memory.HeapAlloc>>20, runtime.NumGoroutine(), len(open), bytes.Count(mappings, []byte(".bin")))
}
