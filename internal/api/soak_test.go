package api

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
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

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

var soakTime = flag.Duration("soak", 3*time.Second, "how long TestSoak runs")

// The soaked file goes through these generations, again and again.
const (
	firstGeneration = 'a'
	nGenerations    = 7
)

// In generation g of the soaked file, every token is g, and sample i has
// soakLength(g, i) of them. So any mix of two generations shows in one reply.
func soakLength(generation, sample int64) int64 { return 1 + (generation*31+sample*7)%200 }

func soakSamples(generation int64) int64 { return 1000 + generation%nGenerations*500 }

func soakFile(generation int64) []byte {
	samples := make([][]int64, soakSamples(generation))
	for i := range samples {
		samples[i] = slices.Repeat([]int64{generation}, int(soakLength(generation, int64(i))))
	}
	return lalttest.File(30_000, samples...)
}

// soakProse has random words. Samples of equal seeds are equal.
func soakProse(seedOf func(sample uint64) uint64) []byte {
	samples := make([][]int64, 1000)
	for i := range samples {
		random := rand.New(rand.NewPCG(seedOf(uint64(i)), 0))
		for range 20 + random.IntN(20) {
			samples[i] = append(samples[i], idsOf(fmt.Sprintf("%x ", random.IntN(5000)))...)
		}
	}
	return lalttest.File(30_000, samples...)
}

const soakRuns = `
[runs.blend]
trainer = "megatron"
log = "loss.csv"
data_path = [3, "web_0", 1, "web_1"]
flags = "--split 100,0,0 --seq-length 16 --train-iters 2000 --global-batch-size 8 --micro-batch-size 8"

[runs.live]
trainer = "hf-trainer"
train_dataset = "live.bin"
max_steps = 2000
world_size = 1
`

// serveSoakFiles serves a generation of live.bin, beside files that stay as they are.
func serveSoakFiles(t *testing.T, generation int64, options ...option) *site {
	content := runFiles()
	content["live.bin"], content["still.bin"], content["m.safetensors"], content["runs.toml"] = soakFile(generation), soakFile(2), weights, []byte(soakRuns)
	content["prose.bin"] = soakProse(func(i uint64) uint64 { return i % 500 })
	content["quiz.bin"] = soakProse(func(i uint64) uint64 { return 3 * i })
	withRuns := func(c *catalog.Options, _ *Options) {
		if err := c.ReadConfig(filepath.Join(c.Sources[0].Path, "runs.toml")); err != nil {
			t.Fatal(err)
		}
	}
	s := serveFiles(t, content, append(options, withByteTokenizer, withRuns)...)
	s.Client().Transport.(*http.Transport).MaxIdleConnsPerHost = soakClients
	return s
}

const (
	soakClients = 64
	// hangTime is far above the slowest answer, even under the race detector.
	hangTime = 2 * time.Minute
)

type soak struct {
	*site
	cacheDir string
	// asking is locked for reading by each client that is under way. Usage is measured while none is.
	asking sync.RWMutex
	// twins has a server for each generation, whose files and cache are left alone.
	twins map[int64]*site
	// generations has the one that each recent revision has shown. wholeRevisions has those of fully written files.
	generations, wholeRevisions *lru.Cache[string, int64]
	// answers has the hash of each recent answer, by revision and path.
	answers                               *lru.Cache[[2]string, uint64]
	answered, compared, refused, rewrites atomic.Int64
}

// TestSoak has mixed clients read while the file is rewritten and the cache wiped.
// The long run is: go test ./internal/api -run Soak -v -soak 10m -timeout 15m.
func TestSoak(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets nobody cut a mapped file")
	}
	withBudget(t, 32<<20) // Requests queue, and results are evicted.
	s := &soak{twins: map[int64]*site{}}
	s.answers, _ = lru.New[[2]string, uint64](4096)
	s.generations, _ = lru.New[string, int64](1024)
	s.wholeRevisions, _ = lru.New[string, int64](1024)
	s.site = serveSoakFiles(t, firstGeneration, func(c *catalog.Options, _ *Options) { s.cacheDir = c.CacheDir })
	for generation := int64(firstGeneration); generation < firstGeneration+nGenerations; generation++ {
		s.twins[generation] = serveSoakFiles(t, generation)
	}
	ctx, cancel := context.WithTimeout(t.Context(), *soakTime)
	defer cancel()

	var all sync.WaitGroup
	all.Go(func() { s.rewrite(ctx) })
	for client := range uint64(soakClients) {
		all.Go(func() {
			for random := rand.New(rand.NewPCG(client, 0)); ctx.Err() == nil && !t.Failed(); {
				s.ask(ctx, random, client%8)
			}
		})
	}
	var usages []usage
	ticks := time.NewTicker(*soakTime / 10)
	defer ticks.Stop()
	for len(usages) < 10 && !t.Failed() {
		<-ticks.C
		s.asking.Lock()
		usages = append(usages, currentUsage())
		s.asking.Unlock()
		t.Logf("%v; %d answers, %d equal to a twin's, %d refusals, %d rewrites",
			usages[len(usages)-1], s.answered.Load(), s.compared.Load(), s.refused.Load(), s.rewrites.Load())
	}
	cancel()
	if all.Wait(); s.answered.Load() == 0 {
		t.Error("nothing was answered")
	}
	if *soakTime >= 5*time.Minute && !t.Failed() { // A shorter run is still filling its caches.
		wantFlat(t, usages[3:6], usages[7:])
	}
}

func (s *soak) rewrite(ctx context.Context) {
	random, path := rand.New(rand.NewPCG(0, 1)), filepath.Join(s.dir, "live.bin")
	for generation := int64(firstGeneration); ctx.Err() == nil; {
		s.noteWhole(ctx, generation)
		time.Sleep(time.Duration(random.IntN(300)) * time.Millisecond)
		generation = firstGeneration + (generation-firstGeneration+1)%nGenerations
		switch data := soakFile(generation); random.IntN(3) {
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

// noteWhole notes the revisions of a file that has been written to its end.
func (s *soak) noteWhole(ctx context.Context, generation int64) {
	r, err := newQuestion("live", "/samples/-1", 0).send(ctx, s.site, 0)
	var last sampleJSON
	if err != nil || json.Unmarshal(r.body, &last) != nil || last.Index != soakSamples(generation)-1 || last.Tokens[0] != generation {
		return
	}
	revision := r.Header.Get("X-Revision")
	s.wholeRevisions.Add(revision, generation)
	if run := s.catalog.LookupRun("live"); run != nil && len(run.Entries()) == 1 && run.Entries()[0].Revision == revision {
		s.wholeRevisions.Add(run.Revision, generation)
	}
}

// ask sends one request. Clients of kind 0 hang up early, and those of kind 1 read slowly.
func (s *soak) ask(ctx context.Context, random *rand.Rand, kind uint64) {
	s.asking.RLock()
	defer s.asking.RUnlock()
	q := s.randomQuestion(random)
	var pause time.Duration
	switch kind {
	case 0:
		var hangUp context.CancelFunc
		ctx, hangUp = context.WithTimeout(ctx, time.Duration(random.IntN(5000))*time.Microsecond)
		defer hangUp()
	case 1:
		pause = time.Duration(random.IntN(500)) * time.Millisecond
	}
	began := time.Now()
	r, err := q.send(ctx, s.site, pause)
	if time.Since(began) > hangTime {
		s.Errorf("%s hung", q.path)
	}
	switch {
	case ctx.Err() != nil || os.IsTimeout(err): // A dial may time out just before its context does.
	case err != nil && q.isLive() && strings.HasPrefix(q.route, "/export"): // It aborts when the file changes.
	case err != nil:
		s.Errorf("%s: %v", q.path, err)
	case r.StatusCode == http.StatusOK:
		s.answered.Add(1)
		s.verify(ctx, q, r.Header.Get("X-Revision"), r.body)
	case r.StatusCode == http.StatusAccepted, bytes.Contains(r.body, []byte("nothing_kept")):
	case bytes.Contains(r.body, []byte("unexpected failure")) || !q.isLive() && r.StatusCode != http.StatusServiceUnavailable:
		s.Errorf("%s: %s", q.path, r.body)
	default: // A half-written file lacks samples, or a header.
		s.refused.Add(1)
	}
}
