package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A placement says where an output goes, with links followed, and what is in its way.
type placement struct {
	// ownFolder is the output's folder, if it has one of its own.
	ownFolder string
	targets   []string
	// replaced are the existing files that make way for the output.
	replaced []string
}

func (p placement) draftFolder(i int) string {
	if p.ownFolder != "" {
		return folderOf(p.ownFolder)
	}
	return folderOf(p.targets[i])
}

// names returns the base names of the old files and of the new.
func (p placement) names() (names []string) {
	for _, path := range slices.Concat(p.replaced, p.targets) {
		names = append(names, filepath.Base(path))
	}
	return names
}

// folderOf returns a path's folder, ready for a name to be appended.
func folderOf(path string) string {
	folder, _ := filepath.Split(path)
	return folder
}

// TrimSeparators drops those that end a path. Unlike cleaning, it keeps the meaning of link/.. in it.
func TrimSeparators(path string) string {
	for path != "" && os.IsPathSeparator(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	return path
}

func (o Output) place() (p placement, err error) {
	if strings.HasPrefix(o.Folder, s3Scheme) {
		return p, fmt.Errorf("%s is in a bucket; name a local file, and upload that", o.path(o.Files[0].Name))
	}
	parent, shown := o.path(""), o.path(o.Files[0].Name)
	if o.OwnFolder {
		if p.ownFolder, err = o.placeFolder(); err != nil {
			return p, err
		}
		parent, shown = folderOf(p.ownFolder), o.Folder
	}
	if _, err := os.Stat(parent + "."); err != nil {
		return p, cannotWrite(shown, err)
	}
	if err := o.finishSwitchovers(); err != nil {
		return p, cannotWrite(shown, err)
	}
	related, err := o.relatedFiles()
	if err != nil {
		return p, err
	}
	inputs := o.statInputs()
	for _, path := range related {
		if err := o.checkReplaceable(path, inputs, "would be read as part of the output; give --force to remove it"); err != nil {
			return p, err
		}
	}
	p.replaced = related
	for _, file := range o.Files {
		target := o.path(file.Name)
		if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
			if err := o.checkReplaceable(target, inputs, "exists; give --force to replace it"); err != nil {
				return p, err
			}
			if target, err = filepath.EvalSymlinks(target); err != nil {
				return p, cannotWrite(o.path(file.Name), err)
			}
			p.replaced = append(p.replaced, target)
		}
		p.targets = append(p.targets, target)
	}
	if o.OwnFolder {
		return p, nil
	}
	return p, checkOneFolder(slices.Concat(p.targets, related))
}

// checkOneFolder refuses a set that links have spread over several folders, as it could not be replaced at once.
func checkOneFolder(paths []string) error {
	first, _ := os.Stat(folderOf(paths[0]) + ".")
	for _, path := range paths {
		if folderOf(path) == folderOf(paths[0]) {
			continue
		}
		if folder, _ := os.Stat(folderOf(path) + "."); !os.SameFile(first, folder) {
			return fmt.Errorf("links lead to %s and %s, which cannot be replaced together; remove the links, or give another name", paths[0], path)
		}
	}
	return nil
}

// placeFolder returns the output's own folder, or where that leads if it is a link.
func (o Output) placeFolder() (string, error) {
	folder := TrimSeparators(o.Folder)
	switch existing, err := os.Stat(o.Folder); {
	case errors.Is(err, fs.ErrNotExist):
		return folder, nil
	case err != nil:
		return "", cannotWrite(o.Folder, err)
	case !existing.IsDir():
		return "", fmt.Errorf("%s is a file, and this format is a folder; give another name", o.Folder)
	case slices.Contains([]string{".", ".."}, filepath.Base(folder)):
		return "", fmt.Errorf("the folder %s cannot be replaced; name a new one", o.Folder)
	}
	return filepath.EvalSymlinks(o.Folder)
}

// relatedFiles lists the existing files that are related to the output, but not among its own.
func (o Output) relatedFiles() (paths []string, err error) {
	if o.Related == nil && !o.OwnFolder {
		return nil, nil
	}
	entries, err := os.ReadDir(o.path("."))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, cannotWrite(o.path("."), err)
	}
	own := o.names()
	for _, entry := range entries {
		switch name := entry.Name(); {
		case own[name]:
		case o.Related != nil && o.Related(name):
			paths = append(paths, o.path(name))
		case o.OwnFolder:
			return nil, fmt.Errorf("the folder %s holds %s, which would be lost; name a new folder", o.Folder, name)
		}
	}
	return paths, nil
}

func (o Output) statInputs() (inputs []fs.FileInfo) {
	for _, path := range o.Inputs {
		if input, err := os.Stat(path); err == nil {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func (o Output) checkReplaceable(path string, inputs []fs.FileInfo, withoutForce string) error {
	existing, err := os.Stat(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	if !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder, a pipe or a device; name a file to write", path)
	}
	for _, input := range inputs {
		if os.SameFile(input, existing) {
			return fmt.Errorf("%s is the input %s, which is never replaced; name another file", path, input.Name())
		}
	}
	if !o.Replace {
		return fmt.Errorf("%s %s", path, withoutForce)
	}
	return nil
}
