package storage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A switchover replaces one set of files by another at once. No system call
// renames several files, but one rename can redirect any number of symbolic links:
//
//	a.bin -> .laltweb-X.set/current/a.bin
//	a.idx -> .laltweb-X.set/current/a.idx
//	.laltweb-X.set/current -> old, and after the switch, new
//	.laltweb-X.set/old/       hard links to the files that are replaced
//	.laltweb-X.set/new/       the new files
//	.laltweb-X.set/lock       locked for as long as the process lives
//
// Each name of either set first becomes such a link, which changes nothing for
// a reader. After the switch, each link gives way to the file that it leads to.
// Wherever the process is killed, the names that open are those of one whole set.
type switchover struct {
	// folder is the path of root, ready for a name to be appended.
	folder string
	// root keeps links that someone else has made from leading a switchover out of the folder.
	root *os.Root
	// stage is the hidden folder's name.
	stage string
	lock  *os.File
}

const stagePrefix, stageSuffix = ".laltweb-", ".set"

// A step makes at most one change that a reader can see.
type step func() error

func runSteps(steps []step) error {
	for _, each := range steps {
		if err := each(); err != nil {
			return err
		}
	}
	return nil
}

// newSwitchover makes the stage. It fails, leaving nothing, where links cannot be made.
func newSwitchover(folder string, old []string) (*switchover, error) {
	if runtime.GOOS == "windows" { // It cannot rename over a link to a folder.
		return nil, errors.ErrUnsupported
	}
	root, err := os.OpenRoot(folder + ".")
	if err != nil {
		return nil, err
	}
	s := &switchover{folder: folder, root: root, stage: stagePrefix + rand.Text() + stageSuffix}
	err = errors.Join(
		root.Mkdir(s.stage, 0o777), s.takeLock(), root.Mkdir(s.stage+"/old", 0o777), root.Symlink("old", s.stage+"/current"),
		root.Mkdir(s.stage+"/new", 0o777), root.Symlink("new", s.stage+"/next"))
	for i := 0; i < len(old) && err == nil; i++ {
		err = s.keep(filepath.Base(old[i]))
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Close(), root.RemoveAll(s.stage), root.Close())
	}
	return s, nil
}

// keep gives an old file a second name in the stage.
func (s *switchover) keep(name string) error {
	kept := s.stage + "/old/" + name
	target, err := s.root.Readlink(name)
	if err != nil {
		return s.root.Link(name, kept)
	}
	if !filepath.IsAbs(target) { // A relative link would lead elsewhere from the stage.
		folder, err := filepath.Abs(".")
		if filepath.IsAbs(s.folder) {
			folder = ""
		} else if err != nil {
			return err
		}
		target = folder + "/" + s.folder + target
	}
	return s.root.Symlink(target, kept)
}

// publish leaves the new set in place or, after a failure, the old one.
func (s *switchover) publish(p placement, drafts []*draft) error {
	defer s.root.Close()
	defer s.lock.Close()
	err := runSteps(s.switchSteps(p, drafts))
	if unsettled := runSteps(s.settleSteps(p.names())); err == nil && unsettled != nil {
		return fmt.Errorf("the files are written, but some are still links into %s: %w", s.folder+s.stage, withoutPath(unsettled))
	}
	return err
}

// switchSteps end with the switch. The syncs keep the disk from taking them in another order.
func (s *switchover) switchSteps(p placement, drafts []*draft) (steps []step) {
	for i, d := range drafts {
		steps = append(steps, func() error { return d.create(s.folder + s.stage + "/new/" + filepath.Base(p.targets[i])) })
	}
	steps = append(steps, s.sync(s.stage+"/old/", s.stage+"/new/", s.stage+"/", ""), func() error { return s.checkAlone(p.names()) })
	replaced := map[string]bool{}
	for _, path := range p.replaced {
		replaced[path] = true
		steps = append(steps, func() error { return cannotWrite(path, s.replaceByLink(filepath.Base(path))) })
	}
	for _, path := range p.targets {
		if name := filepath.Base(path); !replaced[path] {
			steps = append(steps, func() error { return cannotWrite(path, s.root.Symlink(s.current(name), name)) })
		}
	}
	return append(steps, s.sync(""), func() error { return cannotWrite(p.targets[0], s.root.Rename(s.stage+"/next", s.stage+"/current")) })
}

// settleSteps turn the links into files and remove the stage. Before the switch, that restores the old set.
func (s *switchover) settleSteps(names []string) []step {
	steps := []step{s.sync(s.stage + "/")}
	for _, name := range names {
		steps = append(steps, func() error { return s.settle(name) })
	}
	return append(steps, s.sync(""), func() error {
		_ = s.lock.Close() // On NFS, a file stays for as long as it is open. That may be so of an old file too.
		_ = s.root.RemoveAll(s.stage)
		return nil
	})
}

// current is where a name's link leads.
func (s *switchover) current(name string) string { return s.stage + "/current/" + name }

func (s *switchover) replaceByLink(name string) error {
	if err := s.root.Symlink(s.current(name), s.stage+"/link"); err != nil {
		return err
	}
	return s.root.Rename(s.stage+"/link", name)
}

// settle replaces a name's link by the file that it leads to, or removes it if there is none.
func (s *switchover) settle(name string) error {
	if target, _ := s.root.Readlink(name); target != s.current(name) {
		return nil
	}
	if err := s.root.Rename(s.current(name), name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.root.Remove(name)
}

func (s *switchover) sync(subfolders ...string) step {
	return func() error {
		for _, subfolder := range subfolders {
			syncFolder(s.folder + subfolder)
		}
		return nil
	}
}
