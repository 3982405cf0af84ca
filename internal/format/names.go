package format

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"laltweb/internal/dataset"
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

// TokenFile returns the name of the file with the shard's tokens, even if it is missing.
func (h *Header) TokenFile() string { return cmp.Or(h.Name, h.Files[0].Name()) }

// missing returns an error if the shard has an index but no tokens.
func (h *Header) missing() error {
	if found := h.Files[0].Name(); !strings.EqualFold(found, h.TokenFile()) {
		return fmt.Errorf("%s, which holds the tokens that %s lists, is missing", h.Name, found)
	}
	return nil
}

// checkSidecars names a sidecar that is only a stand-in, and keeps it from being read as labels.
func (h *Header) checkSidecars(layout *dataset.Layout) error {
	for _, file := range h.Files[1:] {
		if strings.EqualFold(path.Ext(file.Name()), ".gz") {
			continue
		}
		if err := file.StandIn(); storage.IsReadError(err) {
			return err
		} else if err != nil {
			layout.Problem, layout.LabelType = err.Error(), 0
		}
	}
	return nil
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
