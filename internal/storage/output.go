package storage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An Output is a local file to be written whole or not at all.
type Output struct {
	Path string
	// Replace allows an existing file at Path to be replaced, unless it is one of Inputs.
	Replace bool
	// Inputs are the paths of what is being read.
	Inputs []string
}

// Check returns the error, if any, that [Output.Write] would refuse with.
func (o Output) Check() error {
	_, err := o.target()
	return err
}

// target returns the path to write, which is where Path leads if it is a link.
func (o Output) target() (string, error) {
	if strings.HasPrefix(o.Path, s3Scheme) {
		return "", fmt.Errorf("%s is in a bucket; name a local file, and upload that", o.Path)
	}
	if _, err := os.Lstat(o.Path); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(o.Path)); err != nil {
			return "", o.failure(err)
		}
		return o.Path, nil
	}
	existing, err := os.Stat(o.Path)
	if err != nil {
		return "", o.failure(err)
	}
	if !existing.Mode().IsRegular() {
		return "", fmt.Errorf("%s is a folder, a pipe or a device; name a file to write", o.Path)
	}
	for _, path := range o.Inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, existing) {
			return "", fmt.Errorf("%s is the input %s, which is never replaced; name another file", o.Path, filepath.Base(path))
		}
	}
	if !o.Replace {
		return "", fmt.Errorf("%s exists; give --force to replace it", o.Path)
	}
	return filepath.EvalSymlinks(o.Path)
}

// Write gives the file its name once fill has succeeded and its bytes are on
// disk. Until then it has no name at all, so that not even a killed process
// leaves it behind, or where the filesystem cannot do that, a hidden one.
func (o Output) Write(fill func(io.Writer) error) error { return o.write(createUnnamed, fill) }

// A draft is a file that is not yet in its place.
type draft struct {
	*os.File
	// link gives the file one more name, which must be new.
	link func(name string) error
}

func (o Output) write(unnamed func(folder string) (draft, error), fill func(io.Writer) error) error {
	target, err := o.target()
	if err != nil {
		return err
	}
	folder, _ := filepath.Split(target) // Cleaning would change the meaning of link/.. in it.
	hidden := folder + ".laltweb-" + rand.Text() + ".tmp"
	defer os.Remove(hidden)
	d, err := unnamed(folder + ".")
	named := err != nil
	if named {
		d.link = func(name string) error { return os.Link(hidden, name) }
		if d.File, err = os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return o.failure(err)
		}
	}
	defer d.Close()
	if replaced, err := os.Stat(target); err == nil {
		_ = d.Chmod(replaced.Mode().Perm()) // Not every filesystem has modes.
	}
	if err := fill(outputWriter{o, d.File}); err != nil {
		return err
	}
	if err := d.Sync(); err != nil {
		return o.failure(err)
	}
	if named {
		d.Close() // Windows does not rename an open file.
	}

	// Unlike a rename, a link fails if a file has appeared there in the meantime.
	if d.link(target) == nil {
		return nil
	}
	if _, err := o.target(); err != nil {
		return err
	}
	if !named {
		if err := d.link(hidden); err != nil {
			return o.failure(err)
		}
	}
	return o.failure(os.Rename(hidden, target))
}

func (o Output) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", o.Path, withoutPath(err))
}

// outputWriter puts the output's name in errors, in place of the draft's.
type outputWriter struct {
	output Output
	file   *os.File
}

func (w outputWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, w.output.failure(err)
}
