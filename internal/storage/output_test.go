package storage

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// contentsOf returns every file in a folder, hidden ones included.
func contentsOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for _, e := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, e.Name()))
		contents[e.Name()] = string(data)
	}
	return contents
}

func TestOutput(t *testing.T) {
	drafts := map[string]func(string) (draft, error){
		"unnamed": createUnnamed,
		"hidden":  func(string) (draft, error) { return draft{}, errors.ErrUnsupported },
	}
	tests := []struct {
		name, path string
		replace    bool
		// during runs after the bytes are written.
		during  func() error
		wantErr string
		changes map[string]string
	}{
		{name: "new", path: "new", changes: map[string]string{"new": "fresh"}},
		{name: "existing", path: "old", wantErr: "--force"},
		{name: "replaced", path: "old", replace: true, changes: map[string]string{"old": "fresh", "to-old": "fresh"}},
		{name: "through a link", path: "to-old", replace: true, changes: map[string]string{"old": "fresh", "to-old": "fresh"}},
		{name: "the input", path: "input", replace: true, wantErr: "is the input"},
		{name: "a link to the input", path: "to-input", replace: true, wantErr: "is the input"},
		{name: "a hard link to the input", path: "twin", replace: true, wantErr: "is the input"},
		{name: "a folder", path: ".", replace: true, wantErr: "is a folder"},
		{name: "no such folder", path: "absent/new", wantErr: "cannot write absent/new"},
		{name: "failed", path: "new", during: func() error { return io.ErrNoProgress }, wantErr: io.ErrNoProgress.Error()},
		{name: "failed to replace", path: "old", replace: true, during: func() error { return io.EOF }, wantErr: "EOF"},
		{
			name: "overtaken", path: "new", during: func() error { return os.WriteFile("new", []byte("rival"), 0o600) },
			wantErr: "--force", changes: map[string]string{"new": "rival"},
		},
	}
	for kind, create := range drafts {
		for _, test := range tests {
			t.Run(kind+"/"+test.name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				if err := errors.Join(
					os.WriteFile("input", []byte("tokens"), 0o600), os.WriteFile("old", []byte("stale"), 0o600),
					os.Symlink("input", "to-input"), os.Symlink("old", "to-old"), os.Link("input", "twin"),
				); err != nil {
					t.Skip(err)
				}
				want := contentsOf(t, ".")
				for name, content := range test.changes {
					want[name] = content
				}
				output := Output{Path: test.path, Replace: test.replace, Inputs: []string{"input"}}
				err := output.write(create, func(w io.Writer) error {
					if _, err := io.WriteString(w, "fresh"); err != nil || test.during == nil {
						return err
					}
					return test.during()
				})
				if (err == nil) != (test.wantErr == "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
					t.Errorf("error %v, want %q", err, test.wantErr)
				}
				if diff := cmp.Diff(want, contentsOf(t, ".")); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestOutputHasNoNameWhileWritten(t *testing.T) {
	dir := t.TempDir()
	probe, err := createUnnamed(dir)
	if err != nil {
		t.Skip(err)
	}
	probe.Close()
	err = Output{Path: filepath.Join(dir, "new")}.Write(func(io.Writer) error {
		if left := contentsOf(t, dir); len(left) > 0 {
			t.Errorf("a killed process would leave %v", left)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
