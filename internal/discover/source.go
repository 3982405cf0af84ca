package discover

import (
	"io/fs"
	"os"
	"strings"

	"laltweb/internal/storage"
)

// A Source is a place to look for datasets.
type Source struct {
	// Name, if set, makes all that is found one dataset.
	Name string
	// Path is a file, a folder, a glob or an s3:// URL.
	Path string
	// Files, if set, are searched in place of Path, which then only labels them.
	Files fs.FS
}

// ParseSource reads PATH or NAME=PATH. A path may itself hold an equals sign,
// as Hive's "split=train/" does, so what exists is never taken for a name.
func ParseSource(arg string) Source {
	name, path, named := strings.Cut(arg, "=")
	firstElement, _, _ := strings.Cut(arg, "/")
	if _, err := os.Lstat(firstElement); !named || err == nil || strings.ContainsAny(name, `/\*?`) {
		return Source{Path: storage.ExpandHome(arg)}
	}
	return Source{Name: name, Path: storage.ExpandHome(path)}
}
