package main

import (
	"bytes"
	"io/fs"
	"testing"

	"laltweb/internal/demo"
)

func TestCommittedFilesAreCurrent(t *testing.T) {
	want := generate()
	if names, err := fs.Glob(demo.Files, "*"); err != nil || len(names) != len(want) {
		t.Errorf("the demo holds %v (%v), want %d files", names, err, len(want))
	}
	for name, data := range want {
		if got, err := fs.ReadFile(demo.Files, name); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s is out of date (%v): run go generate ./internal/demo", name, err)
		}
	}
}
