package catalog

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"laltweb/internal/dataset"
	"laltweb/internal/jobs"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

const oneRow = `{"input_ids": [1, 2, 3]}` + "\n"

// growing opens a dataset x of two shards, each of one row. Indexing it counts as having taken no time.
func growing(t *testing.T) (c *Catalog, first *Entry, dir string) {
	t.Helper()
	dir = t.TempDir()
	storagetest.Write(t, dir, map[string][]byte{"x_00.jsonl": []byte(oneRow), "x_01.jsonl": []byte(oneRow)})
	c = mustOpen(t, optionsFor(dir))
	first = c.Lookup("x")
	first.took = 0
	return c, first, dir
}

func appendRow(t *testing.T, c *Catalog, dir string) {
	t.Helper()
	storagetest.Append(t, filepath.Join(dir, "x_01.jsonl"), []byte(oneRow))
	c.refresh(false)
}

// slowScan starts a job as a poller would. collect lets it finish, and waits for it.
func slowScan(t *testing.T, e *Entry) (collect func() error) {
	t.Helper()
	finish := make(chan struct{})
	job := jobs.Job[bool]{Key: "slow", Work: func(ctx context.Context, _ *dataset.Progress) (bool, error) {
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return true, nil
	}}
	poll, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := job.Do(poll, e.Scope); !errors.As(err, new(*jobs.Pending)) {
		t.Fatalf("got %v", err)
	}
	return func() error {
		close(finish)
		_, err := job.Do(t.Context(), e.Scope)
		if err == nil {
			_, err = job.Do(t.Context(), e.Scope) // as the next poll does
		}
		return err
	}
}

func TestAnAppendShowsAtOnceWhenNothingIsOwed(t *testing.T) {
	c, _, dir := growing(t)
	if appendRow(t, c, dir); mustWait(t, c.Lookup("x")).Len() != 3 {
		t.Error("the row is not picked up")
	}
}

func TestAppendsDoNotCancelAScan(t *testing.T) {
	c, first, dir := growing(t)
	collect := slowScan(t, first)
	for range 3 {
		appendRow(t, c, dir)
	}
	if err := collect(); err != nil {
		t.Fatal(err)
	}
	if c.refresh(false); mustWait(t, c.Lookup("x")).Len() != 5 {
		t.Error("the rows are not picked up once the scan is over")
	}
}

func TestARewriteCancelsAScanThoughAnotherShardGrew(t *testing.T) {
	c, first, dir := growing(t)
	collect := slowScan(t, first)
	storagetest.Write(t, dir, map[string][]byte{"x_00.jsonl": []byte(`{"input_ids": [4, 5, 6, 7]}` + "\n")})
	appendRow(t, c, dir)
	if err := collect(); !errors.Is(err, storage.ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestLateScansDoNotKeepAnOutgrownVersion(t *testing.T) {
	c, first, dir := growing(t)
	first.finishedAt = time.Now().Add(-2 * askingTime)
	first.outgrown.Store(&first.finishedAt)
	slowScan(t, first)
	if appendRow(t, c, dir); c.Lookup("x") == first {
		t.Error("the old version stays")
	}
}

func TestAGrowingFileIsIndexedAndThenServedForAWhile(t *testing.T) {
	c, _, dir := growing(t)
	for range cap(c.opening) {
		c.opening <- struct{}{}
	}
	appendRow(t, c, dir)
	indexing := c.Lookup("x")
	appendRow(t, c, dir)
	<-c.opening
	if d := mustWait(t, indexing); d.Len() != 3 {
		t.Fatalf("%d samples, want those that were listed", d.Len())
	}
	indexing.took = time.Hour
	if c.refresh(false); c.Lookup("x") != indexing {
		t.Fatal("it is replaced before anyone could ask")
	}
	indexing.finishedAt = time.Now().Add(-askingTime)
	if c.refresh(false); mustWait(t, c.Lookup("x")).Len() != 4 {
		t.Error("the last row is not picked up")
	}
}
