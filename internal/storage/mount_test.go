package storage

import (
	"context"
	"os"
	"path/filepath"
	"testing"
)

// Two machines mount one bucket at different places, and number its files differently.
func TestBucketMountsAgreeOnVersions(t *testing.T) {
	versionAt := func(kind filesystemKind, relative string, inode uint64) version {
		root, volume := resolved(t.TempDir()), NewStore().local
		stat := fileStat{size: 1, modified: 2, changed: 2, device: inode, inode: inode}
		volume.mounts.Store(stat.device, &mount{kind: kind, root: root})
		return stat.version(volume.fileID(filepath.Join(root, relative), stat))
	}
	if !versionAt(inUserSpace, "a/train.bin", 5).equal(versionAt(inUserSpace, "a/train.bin", 9)) {
		t.Error("one object has two versions")
	}
	if versionAt(inUserSpace, "a/train.bin", 5).equal(versionAt(inUserSpace, "b/train.bin", 5)) {
		t.Error("two objects of one name, size and time have one version")
	}
	if versionAt(onDisk, "train.bin", 5).equal(versionAt(onDisk, "train.bin", 9)) {
		t.Error("two files on a disk have one version")
	}
}

// A countingVolume has the listing tag that a test gives it.
type countingVolume struct {
	*localVolume
	tag      *string
	listings *int
}

func (v countingVolume) listingTag(string) string { return *v.tag }

func (v countingVolume) list(ctx context.Context, folder string) ([]entry, error) {
	*v.listings++
	return v.localVolume.list(ctx, folder)
}

func TestPollReadsAFolderOnlyWhenItsTagChanges(t *testing.T) {
	store, dir := NewStore(), t.TempDir()
	volume := countingVolume{store.local, new("first"), new(0)}
	snapshot := store.Snapshot(t.Context())
	snapshot.folder(volume, dir).Names()
	for range 10 {
		if snapshot.Stale(t.Context(), false) || *volume.listings > 2 {
			t.Fatalf("an unchanged folder is stale, or was listed %d times", *volume.listings)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "new"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if tag := store.local.listingTag(dir); tag != "" {
		t.Errorf("a folder that has just changed has the tag %q", tag)
	}
	if *volume.tag = "second"; !snapshot.Stale(t.Context(), false) {
		t.Error("the new file goes unnoticed")
	}
}
