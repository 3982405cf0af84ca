package storage

import (
	"os"
	"path/filepath"
	"slices"
)

// publishFiles gives the drafts their names, all at once.
func (p placement) publishFiles(drafts []*draft) error {
	folder := folderOf(p.targets[0])
	defer syncFolder(folder)
	switch {
	case len(drafts) == 1 && len(p.replaced) == 0:
		return drafts[0].create(p.targets[0])
	case len(drafts) == 1 && slices.Equal(p.replaced, p.targets):
		return drafts[0].replace(p.targets[0])
	}
	s, err := newSwitchover(folder, p.replaced)
	if err != nil {
		return p.publishInTurn(drafts)
	}
	return s.publish(p, drafts)
}

// publishInTurn is for a filesystem without links. The old files leave before the first new one comes, so the two sets never mix.
func (p placement) publishInTurn(drafts []*draft) error {
	return withoutOld(p.replaced, func() error {
		for i, d := range drafts {
			if err := d.create(p.targets[i]); err != nil {
				for _, created := range p.targets[:i] {
					_ = os.Remove(created)
				}
				return err
			}
		}
		return nil
	})
}

// publishFolder gathers the drafts in a hidden folder, and renames that.
func (p placement) publishFolder(drafts []*draft) error {
	hidden := hiddenName(folderOf(p.ownFolder))
	if err := os.Mkdir(hidden, 0o777); err != nil {
		return cannotWrite(p.ownFolder, err)
	}
	defer os.RemoveAll(hidden)
	defer syncFolder(folderOf(p.ownFolder))
	inside := hidden + string(filepath.Separator)
	for _, d := range drafts {
		if err := d.create(inside + filepath.Base(d.shown)); err != nil {
			return err
		}
	}
	syncFolder(inside)
	var old []string
	if existing, err := os.Stat(p.ownFolder); err == nil {
		_ = os.Chmod(hidden, existing.Mode()) // Not every filesystem has modes.
		if exchange(hidden, p.ownFolder) == nil {
			return nil
		}
		old = append(old, p.ownFolder)
	}
	return withoutOld(old, func() error { return cannotWrite(p.ownFolder, os.Rename(hidden, p.ownFolder)) })
}

// withoutOld hides the old paths, last first, and calls publish. Then it removes them, or after a failure puts them back.
func withoutOld(old []string, publish func() error) (err error) {
	for _, path := range slices.Backward(old) {
		hidden := hiddenName(folderOf(path))
		if err := os.Rename(path, hidden); err != nil {
			return cannotWrite(path, err)
		}
		defer func() {
			if err != nil {
				_ = os.Rename(hidden, path)
			} else {
				_ = os.RemoveAll(hidden)
			}
		}()
	}
	return publish()
}

// syncFolder makes a folder's names outlast a power cut, on the systems that can.
func syncFolder(folder string) {
	if opened, err := os.Open(folder + "."); err == nil {
		_ = opened.Sync()
		_ = opened.Close()
	}
}
