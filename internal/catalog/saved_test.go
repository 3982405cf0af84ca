package catalog_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"laltweb/internal/catalog"
	"laltweb/internal/storage/storagetest"
)

func allSpecimens(t *testing.T) map[string]specimen {
	all := tokenSpecimens(t)
	maps.Copy(all, tokenizerSpecimens())
	maps.Copy(all, tensorSpecimens())
	return all
}

var particulars = regexp.MustCompile(`"(revision|bytes)":[^,]*`)

// answersFor leaves out what depends on how the files were saved.
func answersFor(t *testing.T, dir string) string {
	return particulars.ReplaceAllString(strings.ToLower(askEverything(t, catalog.MustOpen(t, catalog.OptionsFor("x="+dir)))), "")
}

func written(t *testing.T, files specimen) string {
	dir := filepath.Join(t.TempDir(), "我的 [v2] {a}")
	storagetest.Write(t, dir, files)
	return dir
}

func isText(name string) bool {
	return slices.Contains([]string{".json", ".metadata", ".vocab", ".tiktoken"}, path.Ext(name))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, files := range allSpecimens(t) {
		t.Run(name, func(t *testing.T) {
			upper, windows, cache := specimen{}, maps.Clone(files), t.TempDir()
			for name, data := range files {
				upper[path.Join(path.Dir(name), strings.ToUpper(path.Base(name)))] = data
				if isText(name) {
					windows[name] = pack("\uFEFF", bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
				}
				blob, link := fmt.Sprintf("blobs/%x", name), filepath.Join(cache, "snapshots", "main", name)
				storagetest.Write(t, cache, specimen{blob: data})
				if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil || os.Symlink(filepath.Join(cache, blob), link) != nil {
					t.Skip("links cannot be made")
				}
			}
			want := answersFor(t, written(t, files))
			for how, dir := range map[string]string{
				"in upper case": written(t, upper), "with a BOM and CRLF": written(t, windows),
				"in Hugging Face's cache": cache, "by a glob": written(t, files) + "/*",
			} {
				if diff := cmp.Diff(want, answersFor(t, dir)); diff != "" {
					t.Errorf("%s:\n%s", how, diff)
				}
			}
		})
	}
}

func TestPlaceholdersAreNamed(t *testing.T) {
	for _, files := range allSpecimens(t) {
		for name, data := range files {
			if name == "mine.json" || name == "dataset_dict.json" {
				continue // Nothing says that the first is a tokenizer, and the second is not needed.
			}
			placeholders := specimen{"git lfs": pack("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")}
			if path.Ext(name) != ".gz" && path.Ext(name) != ".jsonl" {
				placeholders["gzip"] = gzipped(data)
			}
			if isText(name) {
				placeholders["utf-16"] = pack(utf16.Encode([]rune("\uFEFF" + string(data))))
			}
			for cause, placeholder := range placeholders {
				changed := maps.Clone(files)
				changed[name] = placeholder
				if _, got := openAndAsk(t, failAt(0, changed), ""); !strings.Contains(strings.ToLower(got), cause) {
					t.Errorf("%s in place of %s is not named:\n%s", cause, name, got)
				}
			}
		}
	}
}

func TestACutMagicIsNoToken(t *testing.T) {
	c := catalog.MustOpen(t, catalog.OptionsFor(written(t, specimen{"a.bin": pack("LA"), "b.npy": pack("\x93NUM")})))
	for _, name := range []string{"a", "b"} {
		if _, err := c.Lookup(name).Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestStrippingNothingIsMentioned(t *testing.T) {
	options := catalog.OptionsFor(written(t, tokenSpecimens(t)["npy"]))
	options.Settings.StripPadding = new(true)
	if assumed := catalog.MustOpen(t, options).Lookup("a").Stats().Assumed; !strings.Contains(fmt.Sprint(assumed), "--pad") {
		t.Errorf("assumed is %q", assumed)
	}
}

func TestAPairOpensByItsPrefix(t *testing.T) {
	prefix := filepath.Join(written(t, tokenSpecimens(t)["megatron"]), "a_text_document")
	if d := catalog.MustWait(t, catalog.MustOpen(t, catalog.OptionsFor(prefix)).Lookup("a_text_document")); d.Len() != 3 {
		t.Errorf("it has %d samples", d.Len())
	}
}

func TestWhatCannotBeReadIsMentioned(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("permissions do not bind this user")
	}
	dir := t.TempDir()
	catalog.WriteLALT(t, dir, "open.bin", "shut.bin", "notes.docx", "private/a.bin")
	for _, name := range []string{"shut.bin", "notes.docx", "private"} {
		_ = os.Chmod(filepath.Join(dir, name), 0)
		t.Cleanup(func() { _ = os.Chmod(filepath.Join(dir, name), 0o700) })
	}
	var log strings.Builder
	options := catalog.OptionsFor(dir)
	options.Log = zerolog.New(zerolog.SyncWriter(&log))
	if c := catalog.MustOpen(t, options); len(c.Entries()) != 2 || c.Lookup("shut").Stats().State != catalog.Failed {
		t.Errorf("the datasets are %v", catalog.ShardsByName(c))
	}
	for _, name := range []string{"shut.bin", "notes.docx", "private"} {
		if !strings.Contains(log.String(), name+": permission denied") {
			t.Errorf("the log does not mention %s:\n%s", name, &log)
		}
	}
}
