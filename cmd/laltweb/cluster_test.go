package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/s3test"
)

func TestPartsShareTheWorkAndMergeToTheAnswersOfOne(t *testing.T) {
	const shards, parts = 8, 4
	bucket, random := s3test.New(t, "private"), rand.New(rand.NewPCG(1, 2))
	inFolder(t, nil)
	content := map[string][]byte{}
	for shard := range shards {
		samples := [][]int64{{7, 7, 7}}
		for range 1000 {
			sample := make([]int64, 50+random.IntN(100))
			for i := range sample {
				sample[i] = random.Int64N(1001)
			}
			samples = append(samples, sample)
		}
		content[fmt.Sprintf("data/web_%02d.bin", shard)] = lalttest.File(1000, samples...)
	}
	bucket.Put(content)
	data, shared := bucket.URL+"/data", "--cache-dir="+bucket.URL+"/cache"
	bytesToIndex := func(args ...string) int64 {
		bucket.Bytes.Store(0)
		if code, _, stderr := laltweb(t, append([]string{"index", data}, args...)...); code != 0 {
			t.Fatal(stderr)
		}
		return bucket.Bytes.Load()
	}

	whole, headers := bytesToIndex(), bytesToIndex()
	var stored int64
	for _, file := range content {
		stored += int64(len(file))
	}
	if whole != stored {
		t.Errorf("indexing reads %d bytes of %d", whole, stored)
	}
	for part := range parts {
		share := float64(bytesToIndex(shared, fmt.Sprintf("--part=%d/%d", part, parts))-headers) / float64(whole-headers)
		if t.Logf("part %d of %d reads %.3f of the bytes", part, parts, share); share > 1.05/parts {
			t.Fail()
		}
	}
	if again := bytesToIndex(shared, fmt.Sprint("--part=0/", parts)); again != headers || headers > whole/50 {
		t.Errorf("a second run reads %d bytes, of which headers are %d", again, headers)
	}

	routes := []string{"", "/findings", "/tokens", "/duplicates", "/batch?seed=5"}
	answers := func(routes []string, args ...string) (all []byte) {
		page, stop := startServer(t, append(args, data)...)
		defer stop()
		for _, route := range routes {
			all = append(all, httpGet(t, page, "/api/v1/datasets/web"+route)...)
		}
		return all
	}
	bucket.Bytes.Store(0)
	if answers(routes[:4], shared); bucket.Bytes.Load() != headers {
		t.Errorf("the server read %d bytes of data", bucket.Bytes.Load()-headers)
	}
	if merged, alone := answers(routes, shared), answers(routes, "--cache-dir="+t.TempDir()); !bytes.Equal(merged, alone) {
		t.Errorf("from the parts: %.500s\nfrom one process: %.500s", merged, alone)
	}
}

func TestObjectReplacedDuringAScanLeavesNothingWrongInTheCache(t *testing.T) {
	bucket := s3test.New(t, "private")
	inFolder(t, nil)
	version := func(id int64) map[string][]byte {
		return map[string][]byte{"web.bin": lalttest.File(1000, slices.Repeat([]int64{id}, 1<<20))}
	}
	bucket.Put(version(5))
	args := []string{bucket.URL + "/web.bin", "--log-level=debug", "--cache-dir=" + t.TempDir()}
	laltweb(t, append([]string{"info"}, args...)...)

	var replace sync.Once
	bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasPrefix(r.Header.Get("Range"), "bytes=2") { // the scan's second request
			replace.Do(func() { bucket.Put(version(5000)) })
		}
		server.ServeHTTP(w, r)
	})
	code, _, stderr := laltweb(t, append([]string{"index"}, args...)...)
	if code != 1 || !strings.Contains(stderr, "web.bin: changed") || strings.Contains(stderr, s3test.AccessKey) {
		t.Errorf("exit %d: %s", code, stderr)
	}
	if _, stdout, _ := laltweb(t, append([]string{"check"}, args...)...); !strings.Contains(stdout, "5000") {
		t.Errorf("the new version's wild id is not reported: %s", stdout)
	}
}
