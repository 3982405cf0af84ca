package storage_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"laltweb/internal/storage"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// halfBody sends the headers and half of the body that the server gave.
func halfBody(w http.ResponseWriter, r *http.Request, server http.Handler) {
	whole := httptest.NewRecorder()
	server.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
}

var faults = map[string]s3test.Fault{
	"slow down": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "<Error><Code>SlowDown</Code><Message>"+s3test.AccessKey+"</Message></Error>", http.StatusServiceUnavailable)
	},
	"reset": func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) },
	"cut body": func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		halfBody(w, r, server)
		panic(http.ErrAbortHandler)
	},
	"stall before the reply": func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() },
	"stall in the body": func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		halfBody(w, r, server)
		<-r.Context().Done()
	},
}

func TestBucketFaultsAreRetriedOrReported(t *testing.T) {
	data := noise(50_000)
	var cases sync.WaitGroup // They mostly wait, so all run at once.
	defer cases.Wait()
	for name, fault := range faults {
		bucket := s3test.New(t, "private")
		bucket.Put(map[string][]byte{"a b+ü.bin": data})
		var requests atomic.Int64
		bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if requests.Add(1)%2 == 1 {
				fault(w, r, server)
			} else {
				server.ServeHTTP(w, r)
			}
		})
		store := storage.NewStore()
		store.Patience = 400 * time.Millisecond
		_, folder, err := store.Snapshot(t.Context()).Locate(bucket.URL + "/") // This reads the environment.
		must(t, err)
		cases.Go(func() {
			file := folder.File("a b+ü.bin")
			if file == nil {
				t.Errorf("%s: listed %v (%v)", name, folder.Names(), folder.Err())
				return
			}
			if got, err := file.ReadAll(1 << 20); err != nil || !bytes.Equal(got, data) {
				t.Errorf("%s, in every second request: %v", name, err)
			}

			bucket.Misbehave(fault)
			_, err := file.ReadAll(1 << 20)
			if !storage.IsTransient(err) || !strings.Contains(err.Error(), file.Name()) || strings.Contains(err.Error(), s3test.AccessKey) {
				t.Errorf("%s, in every request: %v", name, err)
			}
		})
	}
}

func TestReplacedObjectIsNeverRead(t *testing.T) {
	for _, dropped := range []string{"", "If-Match"} {
		bucket := s3test.New(t, "private")
		bucket.Put(map[string][]byte{"a.bin": noise(10_000)})
		file, _ := storagetest.Locate(t, bucket.URL+"/a.bin")
		bucket.Put(map[string][]byte{"a.bin": make([]byte, 10_000)})
		bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if dropped != "" {
				// As a server that ignores the condition would answer.
				w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
				w.Header().Set("ETag", `"new"`)
				r.Header.Del(dropped)
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(make([]byte, 10_000)))
				return
			}
			server.ServeHTTP(w, r)
		})
		if _, err := file.Head(100); !errors.Is(err, storage.ErrChanged) || !errors.Is(file.Check(), storage.ErrChanged) {
			t.Errorf("without %q: %v", dropped, err)
		}
	}
}

func TestGatherMergesNeighboursAndSendsTheRestTogether(t *testing.T) {
	const groups = 8
	data := noise(groups << 20)
	bucket := s3test.New(t, "private")
	bucket.Put(map[string][]byte{"a.bin": data})
	file, _ := storagetest.Locate(t, bucket.URL+"/a.bin")
	var ranges []storage.Range
	for group := range int64(groups) {
		for _, offset := range []int64{9000, 0, 50, 50} {
			ranges = append(ranges, storage.Range{Offset: group<<20 + offset, Dst: make([]byte, 100)})
		}
	}
	var arrived sync.WaitGroup
	arrived.Add(groups)
	bucket.Misbehave(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		arrived.Done()
		arrived.Wait() // None is answered until all are under way.
		server.ServeHTTP(w, r)
	})
	must(t, file.Gather(ranges))
	for _, r := range ranges {
		if !bytes.HasPrefix(data[r.Offset:], r.Dst) {
			t.Errorf("wrong bytes at %d", r.Offset)
		}
	}
	bucket.Misbehave(nil)
	if got, err := file.ReadAll(1 << 30); err != nil || !bytes.Equal(got, data) {
		t.Errorf("a long read: %v", err)
	}
}

func TestBucketListingsArePagedAndPolled(t *testing.T) {
	bucket := s3test.New(t, "private")
	content := map[string][]byte{"sub/deep/x.bin": {1}, ".hidden/y.bin": {1}}
	for i := range 1100 {
		content[fmt.Sprintf("part-%04d.bin", i)] = nil
	}
	bucket.Put(content)
	snapshot := storage.NewStore().Snapshot(t.Context())
	for pattern, want := range map[string]int{"": 1101, "/": 1101, "/part-00*.bin": 100, "/sub": 1, "/**/x.bin": 1} {
		if match, err := snapshot.Match(bucket.URL + pattern); err != nil || len(match.Entries) != want {
			t.Errorf("%q matches %d (%v), want %d", pattern, len(match.Entries), err, want)
		}
	}
	if _, err := snapshot.Match(bucket.URL + "/absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}

	snapshot = storage.NewStore().Snapshot(t.Context())
	_, _, err := snapshot.Locate(bucket.URL + "/sub/deep/x.bin")
	if must(t, err); snapshot.Stale(t.Context(), true) {
		t.Error("stale from the start")
	}
	bucket.Put(map[string][]byte{"sub/deep/x.bin": {2}})
	if snapshot.Stale(t.Context(), false) || !snapshot.Stale(t.Context(), true) {
		t.Error("a replaced object must show in a remote poll, and only there")
	}
}

func TestBucketCredentials(t *testing.T) {
	read := func(bucket *s3test.Prefix) error {
		bucket.Put(map[string][]byte{"a.bin": {1}})
		file, _, err := storage.NewStore().Snapshot(t.Context()).Locate(bucket.URL + "/a.bin")
		if err == nil {
			_, err = file.Head(1)
		}
		return err
	}
	public, private := s3test.New(t, "public"), s3test.New(t, "private")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
	if err := read(private); !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), "wrong-secret") {
		t.Errorf("with a wrong key: %v", err)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	if err := read(private); read(public) != nil || err == nil || !strings.Contains(err.Error(), "no credentials were found") {
		t.Errorf("without a key: private %v, public %v", err, read(public))
	}

	dir := t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{
		"credentials": fmt.Appendf(nil, "\uFEFF[lab]\r\naws_access_key_id = %s\r\naws_secret_access_key = %s\r\n", s3test.AccessKey, s3test.SecretKey),
		"config":      fmt.Appendf(nil, "[profile lab]\r\nendpoint_url = %s\r\n", os.Getenv("AWS_ENDPOINT_URL")),
	})
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "credentials"))
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	t.Setenv("AWS_PROFILE", "lab")
	must(t, read(private))
	t.Setenv("AWS_PROFILE", "absent")
	if err := read(private); err == nil || !strings.Contains(err.Error(), "AWS_PROFILE") {
		t.Errorf("with an unknown profile: %v", err)
	}
}

func TestCacheInABucket(t *testing.T) {
	bucket := s3test.New(t, "private")
	bucket.Put(map[string][]byte{"cache/users-own": noise(5000)})
	cache := openCache(t, bucket.URL+"/cache/", 2500)
	cache.Put("key", []byte("abc"), nil)
	if got, ok := openCache(t, bucket.URL+"/cache", 0).Get("key"); !ok || string(got[0]) != "abc" {
		t.Errorf("got %q (%v)", got, cache.Err())
	}
	for i := range 5 {
		cache.Put(fmt.Sprint(i), noise(976))
	}
	if _, folder := storagetest.Locate(t, bucket.URL+"/cache"); len(folder.Names()) > 4 || folder.File("users-own") == nil {
		t.Errorf("after trimming: %v", folder.Names())
	}
}

func TestKeptBytesAreFetchedOnce(t *testing.T) {
	data, bucket, store := noise(3<<20+17), s3test.New(t, "private"), storage.NewStore()
	bucket.Put(map[string][]byte{"a.bin": data})
	store.KeepFetched = true
	defer store.Close()
	file, _, err := store.Snapshot(t.Context()).Locate(bucket.URL + "/a.bin")
	must(t, err)
	_, err = file.Head(10)
	must(t, err)

	stop := file.KeepFetched()
	var readers sync.WaitGroup
	for offset := 0; offset < 2<<20; offset += 100_000 { // The reads overlap.
		readers.Go(func() {
			got := make([]byte, 150_000)
			if err := file.ReadFull(got, int64(offset)); err != nil || !bytes.HasPrefix(data[offset:], got) {
				t.Errorf("wrong bytes at %d (%v)", offset, err)
			}
		})
	}
	readers.Wait()
	stop()
	if got, err := file.ReadAll(1 << 30); err != nil || !bytes.Equal(got, data) || bucket.Bytes.Load() != file.Size() {
		t.Errorf("%d bytes were fetched of %d (%v)", bucket.Bytes.Load(), file.Size(), err)
	}
}
