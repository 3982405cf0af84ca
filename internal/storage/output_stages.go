package storage

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

var errAnotherExport = errors.New("another export is writing these files right now")

// takeLock fails with errAnotherExport if the stage is that of a live process.
func (s *switchover) takeLock() (err error) {
	if s.lock, err = s.root.OpenFile(s.stage+"/lock", os.O_RDWR|os.O_CREATE, 0o666); err == nil && !tryLock(s.lock) {
		s.lock.Close()
		return errAnotherExport
	}
	return err
}

// stagesWith returns the switchovers in a folder, live or not, that hold or link a name that passes a test.
func stagesWith(folder string, root *os.Root, isWanted func(name string) bool) (found []*switchover) {
	entries, _ := fs.ReadDir(root.FS(), ".") // A folder that cannot be listed shows no stage.
	for _, entry := range entries {
		if stage := entry.Name(); entry.IsDir() && strings.HasPrefix(stage, stagePrefix) && strings.HasSuffix(stage, stageSuffix) {
			if s := (&switchover{folder: folder, root: root, stage: stage}); slices.ContainsFunc(s.names(), isWanted) {
				found = append(found, s)
			}
		}
	}
	return found
}

// names returns those of both sets that have not yet been settled. Each is in old or in new.
func (s *switchover) names() (names []string) {
	for _, set := range []string{"/old", "/new"} {
		entries, _ := fs.ReadDir(s.root.FS(), s.stage+set) // A kill may have come before the folder did.
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}

// checkAlone fails if a live switchover has one of the names too. Of two that begin together, one at least sees the other.
func (s *switchover) checkAlone(names []string) error {
	for _, other := range stagesWith(s.folder, s.root, func(name string) bool { return slices.Contains(names, name) }) {
		if other.stage == s.stage {
			continue
		} else if err := other.takeLock(); errors.Is(err, errAnotherExport) {
			return cannotWrite(s.folder+names[0], err)
		}
		other.lock.Close()
	}
	return nil
}

// finishSwitchovers settles those that killed processes left on the output's names. It leaves
// other names alone: where locks do not reach other machines, their switchover may be live.
func (o Output) finishSwitchovers() error {
	root, err := os.OpenRoot(o.path("."))
	if err != nil {
		return nil //nolint:nilerr // No switchover can have begun in a folder that does not open.
	}
	defer root.Close()
	own := o.names()
	for _, s := range stagesWith(o.path(""), root, func(name string) bool { return own[name] || o.Related != nil && o.Related(name) }) {
		if err = s.takeLock(); err == nil {
			err = runSteps(s.settleSteps(s.names()))
			s.lock.Close()
		}
		// A stage may have ended meanwhile, or be another user's. Its links are then in the way like any file.
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}
