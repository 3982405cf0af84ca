package storage

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/edsrzf/mmap-go"
)

const (
	// copiedBeforeMapping is how many bytes of entries [Cache.Map] copies before it maps any.
	copiedBeforeMapping = 32 << 20
	// smallestMapped is the size below which a mapping would waste most of its pages.
	smallestMapped = 16 << 10
	// maxMappedEntries is half of the 65,530 mappings that Linux allows a process.
	maxMappedEntries = 32 << 10
	// touchAfter is how old the record of an entry's last use may be. Renewing it is a write to the disk.
	touchAfter = time.Hour
	// unmapDelay lets a call finish that still has a section, but no longer its Mapping.
	unmapDelay = time.Minute
)

var mappedEntries atomic.Int64

// A Mapping keeps the sections of a mapped entry valid. They are unmapped once it is unreachable.
type Mapping struct{ data mmap.MMap }

// Map is [Cache.Get] for entries that stay in use and may add up to gigabytes, such
// as indexes. It maps them, so that they take none of the process's own memory. The
// sections must not be changed, and whatever holds them must also hold the Mapping.
//
// The Mapping is nil where the entry was copied: while all entries are small together,
// and in a shared cache, where another machine's removal of the file would crash this process.
func (c *Cache) Map(key string) (sections [][]byte, mapping *Mapping, ok bool) {
	if c == nil {
		return nil, nil, false
	}
	if folder, isFolder := c.backend.(folderBackend); isFolder {
		smallest := max(smallestMapped, copiedBeforeMapping-c.copied.Load())
		if mapping = folder.mapEntry(c.scope.entryName(key), smallest); mapping != nil {
			sections, ok = parseEntry(key, mapping.data)
			return sections, mapping, ok
		}
	}
	sections, ok = c.Get(key)
	for _, section := range sections {
		c.copied.Add(int64(len(section)))
	}
	return sections, nil, ok
}

// mapEntry returns nil for an entry that is absent, has under smallest bytes, or cannot safely be mapped.
func (s folderBackend) mapEntry(name string, smallest int64) *Mapping {
	file, err := s.volume.handles.openFile(s.path(name))
	if err != nil {
		return nil
	}
	defer file.Close()
	stat, err := statOf(file)
	if err != nil || stat.size < smallest || mappedEntries.Load() >= maxMappedEntries || s.volume.mountOf(s.folder, stat).kind != onDisk {
		return nil
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil
	}
	if stat.age() > touchAfter {
		s.touch(name)
	}
	mappedEntries.Add(1)
	mapping := &Mapping{data}
	runtime.AddCleanup(mapping, unmapLater, data)
	return mapping
}

func unmapLater(data mmap.MMap) {
	time.AfterFunc(unmapDelay, func() {
		_ = data.Unmap()
		mappedEntries.Add(-1)
	})
}
