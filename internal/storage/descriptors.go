package storage

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// ampleDescriptors stands for a limit that is out of reach, or absent.
const ampleDescriptors = 1 << 20

// descriptorPatience is how long an open waits for others to close their descriptors.
const descriptorPatience = 2 * time.Second

// descriptorShare returns how many descriptors one use may keep, if it wants that many.
// Data files and connections to S3 get a quarter of the limit each. Clients
// get another, and the rest serves the cache, listings and exports.
func descriptorShare(wanted int) int { return max(1, min(wanted, DescriptorLimit()/4)) }

func outOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// withDescriptor calls open, which needs a free descriptor. While there is none, it
// closes the files that are not being read, and tries again.
func withDescriptor[T any](p *handlePool, open func() (T, error)) (T, error) {
	for pause := time.Millisecond; ; pause *= 2 {
		opened, err := open()
		if !outOfDescriptors(err) || 2*pause > descriptorPatience {
			return opened, err
		}
		p.closeAll()
		time.Sleep(pause)
	}
}

func (p *handlePool) openFile(path string) (*os.File, error) {
	return withDescriptor(p, func() (*os.File, error) { return os.OpenFile(path, openFlags, 0) })
}
