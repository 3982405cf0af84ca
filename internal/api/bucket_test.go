package api

import (
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
)

func TestCorpusInABucketGivesTheSameAnswers(t *testing.T) {
	root, bucket, content := storagetest.Corpus(t, ""), s3test.New(t, "private"), files{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content[path], err = fs.ReadFile(os.DirFS(root), path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	bucket.Put(content)
	local, remote := servePath(t, root), servePath(t, bucket.URL, func(c *catalog.Options, _ *Options) { c.CacheDir = bucket.URL + "/.cache" })
	paths := []string{"/api/v1/tensors"}
	for _, entry := range local.catalog.Entries() {
		for _, route := range []string{"", "/batch?seed=1&max_len=50&include=labels,source", "/findings", "/tokens?limit=5", "/duplicates?limit=5", "/search?ids=13&limit=5"} {
			paths = append(paths, entry.Name+route)
		}
	}
	for _, file := range []string{"external.onnx", "embedded.onnx", "model.safetensors", "multichunk_f16.tet"} {
		paths = append(paths, "/api/v1/tensors/"+file+"/reduce?id=0&op=max,argmax", "/api/v1/tensors/"+file+"/values?id=0&limit=9")
	}
	revision := regexp.MustCompile(`"revision":"\w+"`)
	for _, path := range paths {
		want, got := local.get(path), remote.get(path)
		if want.StatusCode != http.StatusOK || string(revision.ReplaceAll(got.body, nil)) != string(revision.ReplaceAll(want.body, nil)) {
			t.Errorf("%s: the bucket gives %.300s\nand the folder %.300s", path, got.body, want.body)
		}
	}
}

func TestObjectReplacedOrOutOfReach(t *testing.T) {
	bucket := s3test.New(t, "private")
	long := make([]int64, 2000) // It puts the next sample past the header, which is remembered.
	bucket.Put(files{"live.bin": lalttest.File(10, long, []int64{1})})
	local := t.TempDir()
	storagetest.Write(t, local, files{"local.bin": lalttest.File(10, []int64{1})})
	s := servePath(t, bucket.URL, func(c *catalog.Options, _ *Options) { c.Sources = append(c.Sources, catalog.Source{Path: local}) })
	s.get("live")
	s.get("local")
	bucket.Put(files{"live.bin": lalttest.File(10, long, []int64{2, 2})})
	s.wantJSON("live/samples/1", `{"index":1,"length":2,"start":0,"truncated":false,"tokens":[2,2]}`)

	bucket.Misbehave(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	s.wantProblem("live/samples/1", 503, "live.bin: S3 answers 503")
	_ = s.catalog.Reload(t.Context(), s.catalog.Lookup("live"))
	if stats := fetch[catalog.Stats](s, "live"); stats.State != catalog.Ready {
		t.Errorf("in an outage, the dataset is %s", stats.State)
	}
	storagetest.Write(t, local, files{"local.bin": lalttest.File(10, []int64{3, 3})})
	s.wantJSON("local/samples/0", `{"index":0,"length":2,"start":0,"truncated":false,"tokens":[3,3]}`)
}
