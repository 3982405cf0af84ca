package storage

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// A filesystemKind says what a filesystem can be trusted with.
type filesystemKind int

const (
	otherFilesystem filesystemKind = iota
	// onDisk is changed by this machine only.
	onDisk
	// overNetwork, such as NFS and Lustre, has the same inodes on every machine.
	overNetwork
	// inUserSpace is FUSE. Bucket mounts such as gcsfuse make up inodes and the times of folders.
	inUserSpace
)

func (k filesystemKind) keepsFolderTimes() bool { return k == onDisk || k == overNetwork }

// A mount is a filesystem as this machine has mounted it.
type mount struct {
	kind filesystemKind
	// root is the folder at which it is mounted. It is set only for inUserSpace.
	root string
}

// mountOf returns the mount that holds the file or folder at path, which has that stat.
func (v *localVolume) mountOf(path string, stat fileStat) *mount {
	if known, ok := v.mounts.Load(stat.device); ok {
		return known.(*mount)
	}
	m := &mount{kind: filesystemKindOf(path)}
	if m.kind == inUserSpace {
		m.root = resolved(path)
		for parent := filepath.Dir(m.root); parent != m.root; parent = filepath.Dir(parent) {
			if above, err := v.handles.statPath(parent); err != nil || above.device != stat.device {
				break
			}
			m.root = parent
		}
	}
	v.mounts.Store(stat.device, m)
	return m
}

// fileID tells a file from the others of its filesystem, alike on all machines.
// That is its inode or, where inodes are made up, its path inside the mount.
func (v *localVolume) fileID(path string, stat fileStat) string {
	if m := v.mountOf(path, stat); m.kind == inUserSpace {
		return strings.TrimPrefix(resolved(path), m.root)
	}
	return strconv.FormatUint(stat.inode, 10)
}

// place goes by the folder, so that it lasts when another file is renamed over this one.
func (v *localVolume) place(f *File) string {
	path := f.Path()
	local, opened := f.content.(*localFile)
	if !opened || local.first.inode == 0 {
		return path
	}
	if f.isLink {
		path = resolved(path)
	}
	folder := filepath.Dir(path)
	parent, err := f.folder.snapshot.folder(v, folder).localStat()
	if err != nil || parent.device != local.first.device { // The file is mounted by itself, as into a container.
		return fmt.Sprint(v.fileID(path, local.first), " ", filepath.Base(path))
	}
	return fmt.Sprint(v.fileID(folder, parent), " ", filepath.Base(path))
}

// resolved follows the links in path, if it can.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
