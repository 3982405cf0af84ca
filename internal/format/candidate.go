package format

import (
	"path"
	"strings"
	"sync"

	"laltweb/internal/storage"
)

// A Candidate is a file to be recognised.
type Candidate struct {
	File *storage.File
	// Head is the first [HeadSize] bytes, or all of a shorter file.
	Head []byte
	// Named is set when the user named the file itself.
	Named bool
	// Root is the folder at which the search began.
	Root *storage.Folder
	// Shared lasts for one search of the folders. See [PerFolder].
	Shared *sync.Map
}

// PerFolder computes a value once for all candidates of a folder, such as a parsed manifest.
func PerFolder[T any](c *Candidate, name string, compute func() (T, error)) (T, error) {
	once, _ := c.Shared.LoadOrStore([2]string{c.File.Folder().Path(), name}, sync.OnceValues(compute))
	return once.(func() (T, error))()
}

// Ext returns the file's extension, with its dot, in lower case.
func (c *Candidate) Ext() string { return strings.ToLower(path.Ext(c.File.Name())) }

// Stem returns the file's name without its extension.
func (c *Candidate) Stem() string { return strings.TrimSuffix(c.File.Name(), path.Ext(c.File.Name())) }

// Sibling returns the file that has the same stem and another ending, or nil.
func (c *Candidate) Sibling(ending string) *storage.File {
	return c.File.Folder().File(c.Stem() + ending)
}
