package web

import (
	"io/fs"
	"regexp"
	"testing"
)

func readStatic(t *testing.T) map[string][]byte {
	t.Helper()
	contents := map[string][]byte{}
	err := fs.WalkDir(Static, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			contents[name], err = fs.ReadFile(Static, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestPageIsSmall(t *testing.T) {
	const limit = 150_000
	size := 0
	for _, data := range readStatic(t) {
		size += len(data)
	}
	if size == 0 || size > limit {
		t.Errorf("the page has %d bytes, want 1 to %d", size, limit)
	}
}

func TestPageNamesNoHost(t *testing.T) {
	for name, data := range readStatic(t) {
		for _, url := range regexp.MustCompile(`https?://[^"'\s)]+`).FindAll(data, -1) {
			if string(url) != "http://www.w3.org/2000/svg" { // a namespace, never fetched
				t.Errorf("%s names %s", name, url)
			}
		}
	}
}
