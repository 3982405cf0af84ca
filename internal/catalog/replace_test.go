package catalog

import (
	"errors"
	"strings"
	"testing"
	"time"

	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

func TestShardBeingWrittenLeavesTheOthersOpen(t *testing.T) {
	dir := t.TempDir()
	writeLALT(t, dir, "x_00.bin", "x_01.bin")
	e := mustOpen(t, optionsFor(dir)).Lookup("x")
	storagetest.Write(t, dir, map[string][]byte{"x_01.bin": lalttest.File(100, []int64{1, 1})})
	d, _, err := e.open() // as if the write had come between the search and the indexing
	if err != nil || d.Len() != 1 || !strings.Contains(d.Shards[1].Problem, "being written") {
		t.Errorf("got %+v (%v)", d, err)
	}
}

// stalled opens a catalog whose dataset x is indexing until resume is called.
func stalled(t *testing.T, dir string, shards ...string) (c *Catalog, resume func()) {
	t.Helper()
	writeLALT(t, dir, "other.bin")
	c = mustOpen(t, optionsFor(dir))
	for range cap(c.opening) {
		c.opening <- struct{}{}
	}
	writeLALT(t, dir, shards...)
	c.refresh(false)
	return c, func() { <-c.opening }
}

func TestAGrowingShardDoesNotRestartTheOthers(t *testing.T) {
	dir := t.TempDir()
	c, resume := stalled(t, dir, "x_00.bin", "x_01.bin")
	first := c.Lookup("x")
	storagetest.Write(t, dir, map[string][]byte{"x_01.bin": lalttest.File(100, []int64{1}, []int64{2})})
	if c.refresh(false); c.Lookup("x") != first {
		t.Fatal("indexing started over")
	}
	first.outdated.Store(new(time.Now().Add(time.Hour))) // However slow the test is, the change is recent.
	resume()
	if d := mustWait(t, first); d.Len() != 1 || !strings.Contains(d.Shards[1].Problem, "being written") {
		t.Errorf("meanwhile: %d samples and %q", d.Len(), d.Shards[1].Problem)
	}
	if c.refresh(false); mustWait(t, c.Lookup("x")).Len() != 3 {
		t.Error("the grown shard is not picked up")
	}
}

func TestAnIndexThatEndsLongAfterAChangeIsNotServed(t *testing.T) {
	dir := t.TempDir()
	c, resume := stalled(t, dir, "x_00.bin")
	first := c.Lookup("x")
	writeLALT(t, dir, "x_01.bin")
	c.refresh(false)
	first.outdated.Store(new(first.outdated.Load().Add(-2 * staleAfter)))
	resume()
	if _, err := first.Wait(t.Context()); !errors.Is(err, storage.ErrChanged) {
		t.Fatalf("got %v", err)
	}
	if c.refresh(false); mustWait(t, c.Lookup("x")).Len() != 2 {
		t.Error("the added shard is not picked up")
	}
}

func TestIndexingStartsOverWhenNoShardIsLeftAsItWas(t *testing.T) {
	dir := t.TempDir()
	c, _ := stalled(t, dir, "x.bin")
	first := c.Lookup("x")
	storagetest.Write(t, dir, map[string][]byte{"x.bin": lalttest.File(100, []int64{1, 2})})
	if c.refresh(false); c.Lookup("x") == first {
		t.Error("the old version is still being indexed")
	}
}
