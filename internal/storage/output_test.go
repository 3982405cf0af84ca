package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// contentsOf returns every file under a folder, hidden ones included.
func contentsOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	contents, folder := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (!entry.IsDir() || strings.HasPrefix(entry.Name(), ".laltweb-")) {
			data, _ := fs.ReadFile(folder, path)
			contents[path] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

var draftKinds = map[string]func(string) (*draft, error){
	"unnamed": createUnnamed,
	"hidden":  func(string) (*draft, error) { return nil, errors.ErrUnsupported },
}

func TestOutput(t *testing.T) {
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
	for kind, create := range draftKinds {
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
				folder, name := filepath.Split(test.path)
				fill := func(w io.Writer) error {
					if _, err := io.WriteString(w, "fresh"); err != nil || test.during == nil {
						return err
					}
					return test.during()
				}
				err := Output{Folder: folder, Files: []OutputFile{{name, fill}}, Replace: test.replace, Inputs: []string{"input"}}.write(create)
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
	probe.discard()
	look := func(io.Writer) error {
		if left := contentsOf(t, dir); len(left) > 0 {
			t.Errorf("a killed process would leave %v", left)
		}
		return nil
	}
	for _, output := range []Output{{Folder: filepath.Join(dir, "new"), OwnFolder: true}, {Folder: dir}} {
		output.Files = []OutputFile{{"a", look}, {"b", look}}
		if err := errors.Join(output.Write(), os.RemoveAll(filepath.Join(dir, "new"))); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOutputOfSeveralFiles(t *testing.T) {
	fresh := func(w io.Writer) error {
		_, err := io.WriteString(w, "fresh")
		return err
	}
	fullDisk := func(io.Writer) error { return syscall.ENOSPC }
	type tree = map[string]string
	tests := []struct {
		name           string
		folder         string
		replace        bool
		last           func(io.Writer) error
		before, after  tree // A nil after means no change.
		wantErr, input string
	}{
		{name: "new", before: tree{"other": "x"}, after: tree{"other": "x", "a": "fresh", "b": "fresh"}},
		{name: "one exists", before: tree{"b": "x"}, wantErr: "b exists"},
		{name: "a related file", before: tree{"related": "x"}, wantErr: "related would be read"},
		{name: "replaced", replace: true, before: tree{"a": "x", "related": "x"}, after: tree{"a": "fresh", "b": "fresh"}},
		{name: "a related input", replace: true, before: tree{"related": "x"}, input: "related", wantErr: "is the input"},
		{name: "a full disk", replace: true, last: fullDisk, before: tree{"a": "x", "related": "x"}, wantErr: "space"},
		{name: "new folder", folder: "d/", before: tree{}, after: tree{"d/a": "fresh", "d/b": "fresh"}},
		{name: "existing folder", folder: "d", before: tree{"d/a": "x"}, wantErr: "--force"},
		{name: "replaced folder", folder: "d", replace: true, before: tree{"d/related": "x"}, after: tree{"d/a": "fresh", "d/b": "fresh"}},
		{name: "folder of other things", folder: "d", replace: true, before: tree{"d/notes": "x"}, wantErr: "notes, which would be lost"},
		{name: "the input's folder", folder: "d", replace: true, before: tree{"d/a": "x"}, input: "d/a", wantErr: "is the input"},
		{name: "a file for a folder", folder: "d", replace: true, before: tree{"d": "x"}, wantErr: "is a file"},
		{name: "a folder on a full disk", folder: "d", replace: true, last: fullDisk, before: tree{"d/a": "x"}, wantErr: "space"},
	}
	for kind, create := range draftKinds {
		for _, test := range tests {
			t.Run(kind+"/"+test.name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				for path, content := range test.before {
					if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
						t.Fatal(err)
					}
				}
				output := Output{
					Folder: test.folder, OwnFolder: test.folder != "", Files: []OutputFile{{"a", fresh}, {"b", fresh}},
					Related: func(name string) bool { return name == "related" }, Replace: test.replace, Inputs: []string{test.input},
				}
				if test.last != nil {
					output.Files[1].Write = test.last
				}
				if err := output.write(create); (err == nil) != (test.wantErr == "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
					t.Errorf("error %v, want %q", err, test.wantErr)
				}
				want := test.after
				if want == nil {
					want = test.before
				}
				if diff := cmp.Diff(want, contentsOf(t, ".")); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestOutputOfMoreFilesThanStayOpen(t *testing.T) {
	output := Output{Folder: t.TempDir()}
	for i := range maxOpenDrafts + 3 {
		output.Files = append(output.Files, OutputFile{strconv.Itoa(i), func(io.Writer) error { return nil }})
	}
	if err := output.Write(); err != nil || len(contentsOf(t, output.Folder)) != len(output.Files) {
		t.Errorf("%v, leaving %v", err, contentsOf(t, output.Folder))
	}
}

func TestOldFilesReturnIfANewOneCannotBeNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	var drafts []*draft
	for _, name := range []string{"a", "b"} {
		d, err := newDraft(createUnnamed, "", name)
		if err != nil {
			t.Fatal(err)
		}
		drafts = append(drafts, d)
	}
	err := placement{targets: []string{"a", "absent/b"}, replaced: []string{"a"}}.publishInTurn(drafts)
	for _, d := range drafts {
		d.discard()
	}
	if left := contentsOf(t, "."); err == nil || !cmp.Equal(left, map[string]string{"a": "old"}) {
		t.Errorf("%v, leaving %v", err, left)
	}
}
