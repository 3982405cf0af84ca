package format

import (
	"path"
	"strings"

	"laltweb/internal/storage"
)

// Ext returns the file's extension, with its dot, in lower case.
func (c *Candidate) Ext() string { return strings.ToLower(path.Ext(c.File.Name())) }

// Stem returns the file's name without its extension.
func (c *Candidate) Stem() string { return strings.TrimSuffix(c.File.Name(), path.Ext(c.File.Name())) }

// Sibling returns the file that has the same stem and another ending, or nil.
func (c *Candidate) Sibling(ending string) *storage.File {
	return c.File.Folder().File(c.Stem() + ending)
}

// Present returns the files that are not nil.
func Present(files ...*storage.File) (present []*storage.File) {
	for _, file := range files {
		if file != nil {
			present = append(present, file)
		}
	}
	return present
}
