package storage

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
)

// maxOpenDrafts keeps an output of many shards within a low limit on open files.
const maxOpenDrafts = 96

// A draft is a file that is not yet in its place. Where the filesystem allows,
// it has no name while it stays open, so that not even a killed process leaves
// it behind. Otherwise it has a hidden name.
type draft struct {
	file *os.File
	// linkUnnamed gives the file a name, which must be new. It is nil once the file has the hidden one.
	linkUnnamed func(name string) error
	hidden      string
	// shown is the path that errors give.
	shown string
}

func hiddenName(folder string) string { return folder + ".laltweb-" + rand.Text() + ".tmp" }

func newDraft(unnamed func(folder string) (*draft, error), folder, shown string) (*draft, error) {
	hidden := hiddenName(folder)
	d, err := unnamed(folder + ".")
	if err != nil {
		d = &draft{}
		d.file, err = os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	d.hidden, d.shown = hidden, shown
	return d, cannotWrite(shown, err)
}

// fill writes the file to the disk, with the permissions of the target that it will replace.
func (d *draft) fill(write func(io.Writer) error, blocks []byte, target string, mayStayOpen bool) error {
	if replaced, err := os.Stat(target); err == nil {
		_ = d.file.Chmod(replaced.Mode().Perm()) // Not every filesystem has modes.
	}
	out := newBlockWriter(d.file, d.shown, blocks)
	defer out.release()
	if err := write(out); err != nil {
		return err
	}
	if err := out.finish(); err != nil {
		return err
	}
	if err := d.file.Sync(); err != nil || d.linkUnnamed != nil && mayStayOpen {
		return cannotWrite(d.shown, err)
	}
	return cannotWrite(d.shown, cmp.Or(d.hide(), d.file.Close())) // Windows does not rename an open file.
}

// hide gives an unnamed draft its hidden name.
func (d *draft) hide() error {
	link := d.linkUnnamed
	if link == nil {
		return nil
	}
	d.linkUnnamed = nil
	return link(d.hidden)
}

// create gives the draft a name. Unlike a rename, a link fails if the name has been taken in the meantime.
func (d *draft) create(path string) error {
	if d.linkUnnamed != nil {
		return cannotWrite(d.shown, d.linkUnnamed(path))
	}
	if err := os.Link(d.hidden, path); err == nil || errors.Is(err, fs.ErrExist) {
		return cannotWrite(d.shown, err)
	}
	return d.replace(path) // The filesystem has no hard links.
}

func (d *draft) replace(path string) error {
	err := d.hide()
	if err == nil {
		err = os.Rename(d.hidden, path)
	}
	return cannotWrite(d.shown, err)
}

func (d *draft) discard() {
	_ = d.file.Close()
	_ = os.Remove(d.hidden)
}
