package format

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// TokenFile returns the name of the file with the shard's tokens, even if it is missing.
func (h *Header) TokenFile() string { return cmp.Or(h.Name, h.Files[0].Name()) }

// checkHasTokens returns an error if the shard has an index but no tokens.
func (h *Header) checkHasTokens() error {
	if found := h.Files[0].Name(); !strings.EqualFold(found, h.TokenFile()) {
		return fmt.Errorf("%s, which holds the tokens that %s lists, is missing", h.Name, found)
	}
	return nil
}

// checkSidecars names a sidecar that is only a placeholder, such as a Git LFS pointer, and keeps it from being read as labels.
func (h *Header) checkSidecars(layout *dataset.Layout) error {
	for _, file := range h.Files[1:] {
		if strings.EqualFold(path.Ext(file.Name()), ".gz") {
			continue
		}
		if err := file.CheckNotPlaceholder(); storage.IsReadError(err) {
			return err
		} else if err != nil {
			layout.Mask.Lost = layout.Mask.Lost || layout.LabelType != 0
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
