package web

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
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

var (
	staticImport = regexp.MustCompile(`(?m)^(?:import .*|\}) from "(.+)";$`)
	linkedFile   = regexp.MustCompile(`(?:href|src)="static/(.+?)"`)
)

// withImports returns some files and all that they import, at any depth, before they run.
func withImports(contents map[string][]byte, names ...string) []string {
	for i := 0; i < len(names); i++ {
		for _, match := range staticImport.FindAllSubmatch(contents[names[i]], -1) {
			if name := path.Join(path.Dir(names[i]), string(match[1])); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func linkedFiles(contents map[string][]byte) (names []string) {
	for _, match := range linkedFile.FindAllSubmatch(contents["index.html"], -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func TestEachFirstViewIsSmall(t *testing.T) {
	const limit = 150_000
	contents := readStatic(t)
	views, _ := fs.Glob(Static, "views/*.js")
	if len(views) == 0 {
		t.Fatal("there are no views")
	}
	for _, view := range views {
		size := 0
		for _, name := range withImports(contents, append(linkedFiles(contents), "index.html", view)...) {
			size += len(contents[name])
		}
		if size > limit {
			t.Errorf("opening %s loads %d bytes, want at most %d", view, size, limit)
		}
	}
}

func TestWhatEveryViewNeedsIsPreloaded(t *testing.T) {
	contents := readStatic(t)
	linked := linkedFiles(contents)
	for _, name := range withImports(contents, "app.js") {
		if !slices.Contains(linked, name) {
			t.Errorf("index.html lacks a modulepreload of %s", name)
		}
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
