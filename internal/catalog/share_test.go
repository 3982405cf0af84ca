package catalog

import (
	"fmt"
	"testing"

	"laltweb/internal/discover"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage/storagetest"
)

func TestSharesAreEvenInBytes(t *testing.T) {
	dir, files := t.TempDir(), map[string][]byte{}
	for i, tokens := range []int{900, 100, 900, 100, 900, 100, 900, 100} {
		files[fmt.Sprintf("x_%02d.bin", i)] = lalttest.File(10, make([]int64, tokens))
	}
	storagetest.Write(t, dir, files)
	for part := range 4 {
		options := optionsFor(dir)
		options.Share = discover.Share{Part: part, Of: 4}
		if got := mustWait(t, mustOpen(t, options).Lookup("x")).Tokens(); got != 1000 {
			t.Errorf("part %d has %d of the 4000 tokens", part, got)
		}
	}
}
