package storage

import (
	"fmt"
	"time"
)

// A stamp is a local file's version in a form that is cheap to get and compare.
// Tools such as rsync restore the modification time, but not the change time.
type stamp struct {
	size, modified, changed int64
	inode                   uint64
}

func (s stamp) version() version {
	if s == (stamp{}) {
		return version{}
	}
	return version{size: s.size, modified: time.Unix(0, s.modified), tag: fmt.Sprint(s.inode, s.changed)}
}
