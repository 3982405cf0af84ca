package storage_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
)

func TestAllRequestsUnderWayFollowABucketToItsRegion(t *testing.T) {
	const requests = 4
	bucket := s3test.New(t, "private")
	bucket.Put(map[string][]byte{"a.bin": noise(requests << 20)})
	file, _ := storagetest.Locate(t, bucket.URL+"/a.bin")
	var misled sync.WaitGroup
	misled.Add(requests)
	bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/") {
			server.ServeHTTP(w, r)
			return
		}
		misled.Done()
		misled.Wait()
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		http.Error(w, "<Error><Code>PermanentRedirect</Code></Error>", http.StatusMovedPermanently)
	})
	var ranges []storage.Range
	for i := range int64(requests) {
		ranges = append(ranges, storage.Range{Offset: i << 20, Dst: make([]byte, 1)})
	}
	must(t, file.Gather(ranges))
}

func TestBucketThatMayBeReadButNotListed(t *testing.T) {
	bucket := s3test.New(t, "private")
	bucket.Put(map[string][]byte{"a.bin": {1}, "a.idx": {2}})
	bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.RawQuery != "" || strings.HasSuffix(r.URL.Path, ".loss") { // S3 hides that a key is absent.
			w.WriteHeader(http.StatusForbidden)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	snapshot := storage.NewStore().Snapshot(t.Context())
	file, _, err := snapshot.Locate(bucket.URL + "/a.bin")
	must(t, err)
	if file.Folder().File("a.idx") == nil || file.Folder().File("a.loss") != nil || snapshot.Stale(t.Context(), true) {
		t.Error("sidecars must be found by name, and not seem to change")
	}
	if bucket.Put(map[string][]byte{"a.idx": {3}}); !snapshot.Stale(t.Context(), true) {
		t.Error("a replaced sidecar went unnoticed")
	}
	if _, err := snapshot.Match(bucket.URL + "/"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("the folder: %v", err)
	}
}

func TestListingResumesWithAllItsFolders(t *testing.T) {
	bucket := s3test.New(t, "public")
	content := map[string][]byte{}
	for i := range 400 {
		for _, name := range []string{"%03d", "%03d %%2B+.bin", "%03d-sub/x"} {
			content[fmt.Sprintf(name, i)] = nil
		}
	}
	bucket.Put(content)
	var refused atomic.Bool
	bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("continuation-token") && !refused.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	match, err := storage.NewStore().Snapshot(t.Context()).Match(bucket.URL + "/")
	if err != nil || len(match.Entries) != len(content) || !refused.Load() || match.Root.File("399 %2B+.bin") == nil {
		t.Errorf("listed %d of %d (%v)", len(match.Entries), len(content), err)
	}
}

func TestRecodedObjectIsNotTakenForAChangedOne(t *testing.T) {
	bucket := s3test.New(t, "private")
	bucket.Put(map[string][]byte{"a.bin": noise(100)})
	file, _ := storagetest.Locate(t, bucket.URL+"/a.bin")
	bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		stored := httptest.NewRecorder()
		server.ServeHTTP(stored, r)
		w.Header().Set("Last-Modified", stored.Header().Get("Last-Modified"))
		w.Header().Set("ETag", "W/"+stored.Header().Get("ETag"))
		_, _ = w.Write(make([]byte, 300))
	})
	if _, err := file.Head(100); err == nil || !strings.Contains(err.Error(), "weak ETag") || file.Check() != nil {
		t.Errorf("got %v", err)
	}
}
