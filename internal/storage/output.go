package storage

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// An OutputFile is one file of an [Output].
type OutputFile struct {
	// Name is a base name.
	Name  string
	Write func(io.Writer) error
}

// An Output is a set of local files, to be written whole or not at all.
type Output struct {
	// Folder is where the files go. Empty means the working folder.
	Folder string
	// OwnFolder says that the folder is part of the output, and holds nothing else.
	OwnFolder bool
	// Files end with the one that readers start from. Where they cannot be named at once, it is named last.
	Files []OutputFile
	// Related, unless it is nil, reports whether a reader would take a file of
	// that name for part of the output, as it would a shard of an earlier one.
	Related func(name string) bool
	// Replace allows existing files to be replaced and related ones to be removed, but never Inputs.
	Replace bool
	// Inputs are the paths of what is being read.
	Inputs []string
}

// Check returns the error, if any, that [Output.Write] would refuse with.
// Like Write, it first finishes any [switchover] of these names that was cut short.
func (o Output) Check() error {
	_, err := o.place()
	return err
}

// Write names the files once all are complete and on disk. Until then they are [draft]s.
func (o Output) Write() error { return o.write(createUnnamed) }

func (o Output) write(unnamed func(folder string) (*draft, error)) error {
	p, err := o.place()
	if err != nil {
		return err
	}
	blocks, free := allocateBlocks()
	defer free()
	var drafts []*draft
	defer func() {
		for _, d := range drafts {
			d.discard()
		}
	}()
	for i, file := range o.Files {
		d, err := newDraft(unnamed, p.draftFolder(i), o.path(file.Name))
		if err != nil {
			return err
		}
		drafts = append(drafts, d)
		if err := d.fill(file.Write, blocks, p.targets[i], len(drafts) <= maxOpenDrafts); err != nil {
			return err
		}
	}
	// Another program may have written there in the meantime.
	if p, err = o.place(); err != nil {
		return err
	}
	if o.OwnFolder {
		return p.publishFolder(drafts)
	}
	return p.publishFiles(drafts)
}

func (o Output) names() map[string]bool {
	names := map[string]bool{}
	for _, file := range o.Files {
		names[file.Name] = true
	}
	return names
}

// path joins without cleaning, which would change the meaning of link/.. in the folder.
func (o Output) path(name string) string {
	if o.Folder == "" || os.IsPathSeparator(o.Folder[len(o.Folder)-1]) {
		return o.Folder + name
	}
	return o.Folder + string(filepath.Separator) + name
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
}
