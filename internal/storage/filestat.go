package storage

import (
	"fmt"
	"time"
)

// A fileStat is what the filesystem says of a local file, in a form that is cheap to get and compare.
// Tools such as rsync restore the modification time, but not the change time.
type fileStat struct {
	size, modified, changed int64
	device, inode           uint64
}

// version leaves out the device, whose number differs between machines that
// mount one filesystem. fileID is as [localVolume.fileID] returns it.
func (s fileStat) version(fileID string) version {
	return version{size: s.size, modified: time.Unix(0, s.modified), tag: fmt.Sprint(fileID, " ", s.changed)}
}

func (s fileStat) age() time.Duration { return time.Since(time.Unix(0, s.changed)) }

// statPath opens the file or folder, because NFS answers a plain stat from a
// cache that may be a minute old, and revalidates on open.
func (p *handlePool) statPath(path string) (fileStat, error) {
	file, err := p.openFile(path)
	if err != nil {
		return fileStat{}, err
	}
	defer file.Close()
	return statOf(file)
}
