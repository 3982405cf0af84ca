package catalog_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"laltweb/internal/analysis/search"
	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/query"
	"laltweb/internal/tensor"
)

var errInjected = errors.New("the disk hiccuped")

// A failingFS fails one read, listing or look at a file: the one at which left reaches 0.
type failingFS struct {
	fstest.MapFS
	left atomic.Int64
}

func failAt(n int64, files specimen) *failingFS {
	fsys := &failingFS{MapFS: fstest.MapFS{}}
	for name, data := range files {
		fsys.MapFS[name] = &fstest.MapFile{Data: data}
	}
	fsys.left.Store(n)
	return fsys
}

func (f *failingFS) fails() bool { return f.left.Add(-1) == 0 }

func (f *failingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if f.fails() {
		return nil, errInjected
	}
	return f.MapFS.ReadDir(name)
}

func (f *failingFS) ReadFile(name string) ([]byte, error) {
	if f.fails() {
		return nil, errInjected
	}
	return f.MapFS.ReadFile(name)
}

func (f *failingFS) Open(name string) (fs.File, error) {
	file, err := f.MapFS.Open(name)
	return failingFile{file, f}, err
}

type failingFile struct {
	fs.File
	fsys *failingFS
}

func (f failingFile) ReadAt(dst []byte, offset int64) (int, error) {
	if f.fsys.fails() {
		clear(dst)
		return 0, errInjected
	}
	return f.File.(io.ReaderAt).ReadAt(dst, offset)
}

// A transcript is a line for each answer that a user could get.
type transcript struct{ strings.Builder }

func (tr *transcript) add(question string, answer any, err error) {
	if err != nil {
		answer = "error: " + err.Error()
	}
	encoded, _ := json.Marshal(answer)
	fmt.Fprintf(tr, "%s: %s\n", question, encoded)
}

func askEverything(t *testing.T, c *catalog.Catalog) string {
	var tr transcript
	for _, e := range c.Entries() {
		d, err := e.Wait(t.Context())
		if tr.add(e.Name, e.Stats(), nil); err != nil {
			continue
		}
		for i := range d.Len() {
			samples := []dataset.Sample{d.Find(i, 0, math.MaxInt64)}
			err := new(dataset.Reader).Read(samples, dataset.Extras{Labels: true, Attention: true})
			tr.add("sample", [][]int64{samples[0].Tokens, samples[0].Labels}, err)
		}
		report, err := query.Findings(t.Context(), e)
		tr.add("findings", report, err)
		for _, wanted := range []search.Query{{IDs: []int64{20, 21}}, {Text: "rs"}} {
			page, err := query.Search(t.Context(), e, query.SearchRequest{Query: wanted, Limit: 10, Context: 2, Count: true})
			tr.add("search", page, err)
		}
	}
	for _, f := range c.TensorFiles() {
		tr.add(f.Name, len(f.Tensors), f.Problem())
		for id := range f.Tensors {
			var folded tensor.Folded
			slice, err := query.SliceOf(f, id, "", false)
			if err == nil {
				folded, err = slice.Fold(t.Context(), []tensor.Op{tensor.Sum}, nil)
			}
			tr.add("sum", fmt.Sprint(tensor.Cast[float64](folded.Results[tensor.Sum].Data)), err)
		}
	}
	return tr.String()
}

// openAndAsk returns the warnings and the answers. The catalog is nil if it does not open.
func openAndAsk(t *testing.T, fsys fs.FS, cacheDir string) (*catalog.Catalog, string) {
	var warnings strings.Builder
	options := catalog.OptionsFor()
	options.Log = zerolog.New(zerolog.SyncWriter(&warnings)).Level(zerolog.WarnLevel)
	options.Sources, options.CacheDir = []catalog.Source{{Path: "files", Files: fsys}}, cacheDir
	c, err := catalog.Open(t.Context(), options)
	if err != nil {
		return nil, warnings.String() + err.Error()
	}
	t.Cleanup(c.Close)
	_ = c.WaitIndexed(t.Context())
	return c, warnings.String() + askEverything(t, c)
}

func TestEveryReadFailsInTurn(t *testing.T) {
	for name, files := range allSpecimens(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			warm := t.TempDir()
			_, want := openAndAsk(t, failAt(0, files), warm)
			if !strings.Contains(want, `"state":"ready"`) && !strings.Contains(want, "[10]") || strings.Contains(want, "no tokenizer:") {
				t.Errorf("the specimen is not sound:\n%s", want)
			}
			for _, cache := range []fs.FS{fstest.MapFS{}, os.DirFS(warm)} {
				for n := int64(1); failOnce(t, files, n, cache, want); {
					n++
				}
			}
		})
	}
}

// failOnce fails the nth read, and reports whether there were so many.
func failOnce(t *testing.T, files specimen, n int64, cache fs.FS, want string) bool {
	fsys, cacheDir := failAt(n, files), t.TempDir()
	if err := os.CopyFS(cacheDir, cache); err != nil {
		t.Fatal(err)
	}
	c, got := openAndAsk(t, fsys, cacheDir)
	if fsys.left.Load() > 0 {
		return false
	}
	if got != want && !strings.Contains(got, errInjected.Error()) {
		t.Errorf("read %d failed, and the answers changed without saying so:\n%s", n, cmp.Diff(want, got))
	}
	if c != nil {
		catalog.PollLater(c)
		if diff := cmp.Diff(want, askEverything(t, c)); diff != "" {
			t.Errorf("read %d failed, and later answers stay wrong:\n%s", n, diff)
		}
	}
	if _, got := openAndAsk(t, fsys, cacheDir); got != want {
		t.Errorf("read %d failed, and the next start is wrong:\n%s", n, cmp.Diff(want, got))
	}
	return true
}
