package storage_test

import (
	"errors"
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func TestWriteThroughADirtyMappingIsNoticedAfterFlushWriters(t *testing.T) {
	file, mapped := storagetest.DirtyMapping(t)
	file.FlushWriters()
	must(t, file.Check())
	mapped[1] = 2
	if must(t, mapped.Unmap()); !errors.Is(file.Check(), storage.ErrChanged) {
		t.Error("the second write goes unnoticed")
	}
}
