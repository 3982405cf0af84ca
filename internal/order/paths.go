package order

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"laltweb/internal/storage"
)

// paths finds the files that settings name. A relative path started at the
// trainer's working directory, which nothing records, so it is tried in the
// spec's folder and then beside each file of settings.
type paths struct {
	snapshot *storage.Snapshot
	folders  []string
}

// resolve returns the first reading of a path that exists, with suffix added, or else the first reading.
func (p paths) resolve(name, suffix string) string {
	if name = storage.ExpandHome(name); filepath.IsAbs(name) || storage.IsURL(name) {
		return name
	}
	for _, folder := range p.folders {
		candidate := join(folder, name)
		if _, _, err := p.snapshot.Locate(candidate + suffix); err == nil {
			return candidate
		}
	}
	return join(p.folders[0], name)
}

// file returns the file at a path that must name one.
func (p paths) file(name string) (*storage.File, error) {
	file, _, err := p.snapshot.Locate(p.resolve(name, ""))
	if err == nil && file == nil {
		err = fmt.Errorf("%s is a folder, not a file", name)
	}
	return file, err
}

// FindFile returns the file at a path that starts at folder, unless it is absolute.
func FindFile(snapshot *storage.Snapshot, folder, name string) (*storage.File, error) {
	return paths{snapshot, []string{folder}}.file(name)
}

// join is filepath.Join that leaves a URL's scheme alone.
func join(folder, name string) string {
	if scheme, rest, isURL := strings.Cut(folder, "://"); isURL {
		return scheme + "://" + path.Join(rest, name)
	}
	return filepath.Join(folder, name)
}

func baseName(name string) string { return path.Base(filepath.ToSlash(name)) }

// Text returns a file's content as UTF-8, whatever byte order mark it starts with.
func Text(file *storage.File) io.Reader {
	const readSize = 4 << 20 // Enough to be worth a round trip to a bucket.
	buffered := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), int(min(file.Size(), readSize)))
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}
