package format_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

// endless is a format whose file is rewritten while it is indexed, for as long as that is allowed to last.
type endless struct {
	format.Reader
	path string
}

func (e endless) Index(ctx context.Context, _ *format.Task) (*dataset.Layout, error) {
	if err := os.WriteFile(e.path, []byte("longer"), 0o600); err != nil {
		return nil, err
	}
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestIndexingStopsWhenTheFileChanges(t *testing.T) {
	file := storagetest.Folder(t, map[string][]byte{"a.bin": []byte("short")}).File("a.bin")
	member := format.Member{Header: &format.Header{Files: []*storage.File{file}, Reader: endless{path: file.Path()}}}
	opener := format.Opener{Progress: &dataset.Progress{}}
	if _, err := opener.Open(t.Context(), []format.Member{member}, format.Plan{}); !errors.Is(err, storage.ErrChanged) {
		t.Errorf("got %v", err)
	}
}
