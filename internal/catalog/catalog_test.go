package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/discover"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

// writeLALT makes each file a LALT file whose one sample is its place in the list.
func writeLALT(t *testing.T, dir string, names ...string) {
	t.Helper()
	for i, name := range names {
		storagetest.Write(t, dir, map[string][]byte{name: lalttest.File(100, []int64{int64(i)})})
	}
}

func optionsFor(args ...string) Options {
	options := Options{Log: zerolog.Nop()}
	for _, arg := range args {
		options.Sources = append(options.Sources, discover.ParseSource(arg))
	}
	return options
}

func mustOpen(t *testing.T, options Options) *Catalog {
	t.Helper()
	c, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	if err := c.WaitIndexed(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c
}

func mustWait(t *testing.T, e *Entry) *dataset.Dataset {
	t.Helper()
	d, err := e.Wait(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// shardsByName lists each dataset's shards.
func shardsByName(c *Catalog) map[string]string {
	all := map[string]string{}
	for _, e := range c.Entries() {
		var paths []string
		for _, m := range e.group.Members {
			paths = append(paths, m.Path)
		}
		all[e.Name] = strings.Join(paths, " ")
	}
	return all
}

func TestGroupingAndNames(t *testing.T) {
	want := map[string]string{
		"arxiv":          "a/arxiv_00.bin a/arxiv_01.bin a/arxiv_10.bin",
		"merged":         "a/000_merged.bin a/001_merged.bin",
		"web_text":       "a/web_001_text.bin",
		"corpus_v01":     "a/corpus_v01.bin",
		"corpus_v02":     "a/corpus_v02.bin",
		"train_512":      "a/train_512.bin",
		"train_1024":     "a/train_1024.bin",
		"gpt2":           "a/gpt2-1-of-2.bin a/gpt2-2-of-2.bin",
		"dev":            "a/dev01.bin a/dev02.BIN",
		"twin.bin":       "a/twin.bin",
		"twin.lalt":      "a/twin.lalt",
		"b":              "b/shard_7.bin b/shard_10.bin",
		"c":              "c/part-0-00000.bin c/part-1-00000.bin",
		"dict.train":     "dict/train/data-00000-of-00001.bin",
		"validation":     "dict/validation/data-00000-of-00001.bin",
		"one.same.train": "one/same/train.bin",
		"two.same.train": "two/same/train.bin",
	}
	dir := t.TempDir()
	for _, paths := range want {
		writeLALT(t, dir, strings.Fields(paths)...)
	}
	writeLALT(t, dir, ".hidden/x.bin")
	storagetest.Write(t, dir, map[string][]byte{"README.md": []byte("LALT files"), "LICENSE": []byte("text")})
	if diff := cmp.Diff(want, shardsByName(mustOpen(t, optionsFor(dir)))); diff != "" {
		t.Error(diff)
	}
}

func TestPathsAsGiven(t *testing.T) {
	t.Chdir(t.TempDir())
	writeLALT(t, ".", "d/web_00.bin", "d/web_01.bin", "d/code.bin", "split=train/x.bin")
	for args, want := range map[string]map[string]string{
		"d/web_01.bin":                 {"web": "web_01.bin"},
		"d/web_01.bin d/web_00.bin":    {"web": "web_00.bin web_01.bin"},
		"d/ d/code.bin":                {"web": "web_00.bin web_01.bin", "code": "code.bin"},
		"*/w*.bin":                     {"web": "d/web_00.bin d/web_01.bin"},
		"all=d":                        {"all": "code.bin web_00.bin web_01.bin"},
		"code=d/web_00.bin d/code.bin": {"code": "web_00.bin", "d.code": "code.bin"},
		"split=train/*.bin":            {"x": "x.bin"},
	} {
		if diff := cmp.Diff(want, shardsByName(mustOpen(t, optionsFor(strings.Fields(args)...)))); diff != "" {
			t.Errorf("%s: %s", args, diff)
		}
	}
	if err := os.Mkdir("empty", 0o700); err != nil {
		t.Fatal(err)
	}
	for _, arg := range []string{"absent.bin", "d/*.npy", "empty", "..=d"} {
		if _, err := Open(t.Context(), optionsFor(arg)); err == nil || !strings.Contains(err.Error(), strings.TrimSuffix(arg, "=d")) {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}

func TestMissingShards(t *testing.T) {
	for names, want := range map[string]string{
		"part-00.bin part-01.bin part-03.bin":       "part-02.bin is missing",
		"x_001.bin x_005.bin":                       "3 shards are missing, from x_002.bin to x_004.bin",
		"x-00000-of-00002.bin":                      "x-00001-of-00002.bin is missing",
		"x-00001-of-00002.bin":                      "x-00000-of-00002.bin is missing",
		"x-00001-of-00002.bin x-00002-of-00002.bin": "",
		"train_000001.bin train_000002.bin":         "",
		"part-0-00.bin part-0-01.bin part-1-00.bin": "",
	} {
		dir := t.TempDir()
		writeLALT(t, dir, strings.Fields(names)...)
		if got := strings.Join(mustWait(t, mustOpen(t, optionsFor(dir)).Entries()[0]).MissingShards, "; "); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}

func TestNamesLastWhileFilesComeAndGo(t *testing.T) {
	dir := t.TempDir()
	writeLALT(t, dir, "a/train.bin")
	c := mustOpen(t, optionsFor(dir))
	unchanged := c.Lookup("train")

	writeLALT(t, dir, "b/train.bin")
	c.refresh(false)
	if diff := cmp.Diff(map[string]string{"train": "a/train.bin", "b.train": "b/train.bin"}, shardsByName(c)); diff != "" || c.Lookup("train") != unchanged {
		t.Error("after adding: ", diff)
	}
	if err := os.RemoveAll(filepath.Join(dir, "a")); err != nil {
		t.Fatal(err)
	}
	c.refresh(false)
	if diff := cmp.Diff(map[string]string{"b.train": "b/train.bin"}, shardsByName(c)); diff != "" {
		t.Error("after removing: ", diff)
	}
}

func TestCacheChangesNoAnswer(t *testing.T) {
	dir := t.TempDir()
	writeLALT(t, dir, "x_00.bin", "x_01.bin", "x_02.bin")
	options := optionsFor(dir)
	want := mustOpen(t, options).Lookup("x").Stats()

	options.CacheDir = t.TempDir()
	entries := func() []string {
		paths, _ := filepath.Glob(filepath.Join(options.CacheDir, "*"))
		return paths
	}
	for part := range 2 {
		share := options
		share.Share = discover.Share{Part: part, Of: 2}
		if mustOpen(t, share); len(entries()) != part+2 {
			t.Errorf("%d entries after part %d", len(entries()), part)
		}
	}
	check := func(when string) {
		t.Helper()
		e := mustOpen(t, options).Lookup("x")
		if diff := cmp.Diff(want, e.Stats()) + cmp.Diff([][]int64{{0}, {1}, {2}}, datasettest.IDs(t, mustWait(t, e))); diff != "" {
			t.Errorf("%s: %s", when, diff)
		}
	}
	check("from the parts")
	if err := os.Truncate(entries()[0], 40); err != nil {
		t.Fatal(err)
	}
	check("with a cut entry")
	options.CacheDir = filepath.Join(dir, "x_00.bin", "impossible")
	check("with no way to write")
}

func TestConfig(t *testing.T) {
	dir := t.TempDir()
	writeLALT(t, dir, "data/a.bin", "data/b.bin")
	read := func(config string) (Options, error) {
		storagetest.Write(t, dir, map[string][]byte{"laltweb.toml": []byte(config)})
		options := optionsFor(filepath.Join(dir, "data", "b.bin"))
		options.Settings = Settings{VocabSize: new(int64(300)), EOS: new(int64(9))}
		return options, options.ReadConfig(filepath.Join(dir, "laltweb.toml"))
	}
	options, err := read("\uFEFF[datasets.web]\r\npath = 'data/a*'\r\ntokenizer = 'bytes'\r\nvocab-size = 256\r\nstrip_padding = true\r\n[datasets.b]\r\neos = 0\r\n")
	if err != nil {
		t.Fatal(err)
	}
	c := mustOpen(t, options)
	web, b := c.Lookup("web"), c.Lookup("b")
	if s := web.settings; s.VocabSize != 256 || s.EOS != 9 || !s.StripPadding || web.Stats().Tokenizer == nil {
		t.Errorf("web has %+v", s)
	}
	if s := b.settings; s.VocabSize != 300 || s.EOS != 0 || s.StripPadding {
		t.Errorf("b has %+v", s)
	}
	for config, want := range map[string]string{
		"[datasets.a]\ntokeniser = 'x'": `unknown key "tokeniser"`,
		"[datasets.a]\neos = 'two'":     "line 2",
		"tokenizer = 'gpt2'":            "outside every [datasets.NAME] table",
	} {
		if _, err := read(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", config, err)
		}
	}
}

func TestDTypeSpellings(t *testing.T) {
	for typed, want := range map[string]string{
		"uint16": "uint16", "UInt32": "uint32", "np.int64": "int64", "u16": "uint16", "i32": "int32", "u2": "", "i8": "", "int": "",
	} {
		if got := (Settings{DType: typed}).dtype().String(); got != want {
			t.Errorf("%q reads as %q", typed, got)
		}
	}
}

func TestUsersNameIsKeptForAFolderThatFillsLater(t *testing.T) {
	t.Chdir(t.TempDir())
	writeLALT(t, ".", "old/x.bin", "late/.keep")
	options := optionsFor("old", "x=late")
	options.Watch = true
	c := mustOpen(t, options)
	writeLALT(t, ".", "late/y.bin")
	c.refresh(false)
	if diff := cmp.Diff(map[string]string{"old.x": "x.bin", "x": "y.bin"}, shardsByName(c)); diff != "" {
		t.Error(diff)
	}
}
