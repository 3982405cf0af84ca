package storage

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// cacheMagic ends in the version. Raise it when the meaning of any entry changes.
const cacheMagic = "laltweb\x05"

// A Cache keeps derived data between runs. Whatever is wrong with an entry, it
// is simply not found. A nil Cache keeps nothing.
//
// An entry is a list of sections, in one file that is named by hashes of its [scope] and its key:
//
//	8 bytes  "laltweb" and the version
//	u64      xxh3 of the key and all that follows
//	for each section: u64 length, the bytes, zeros up to a multiple of 8
type Cache struct {
	*cacheState
	scope scope
}

// cacheState is shared by a cache and all that [Cache.For] derives from it.
type cacheState struct {
	backend  cacheBackend
	trimmer  trimmer
	versions versionIndex
	failure  atomic.Pointer[error]
	// copied counts the bytes that [Cache.Map] has read into memory.
	copied atomic.Int64
}

// A cacheBackend holds whole entries by name. A reader sees all of an entry or none of it.
type cacheBackend interface {
	// load uses the memory of buffer if that is enough.
	load(name string, buffer []byte) ([]byte, error)
	save(name string, pieces [][]byte) error
	// names lists every file, be it the cache's or not. inventory adds their sizes and times.
	names() []string
	inventory() []entry
	remove(name string) error
}

// OpenCache returns the cache in a folder, which is made on first use, or under
// an s3:// URL. With a positive limit, the least recently used entries go once
// it holds more bytes. Its requests stop when ctx ends.
func (s *Store) OpenCache(ctx context.Context, path string, limit int64) (*Cache, error) {
	vol, err := s.volumeOf(path)
	if err != nil {
		return nil, err
	}
	var backend cacheBackend = folderBackend{path, s.local}
	if buckets, ok := vol.(*bucketVolume); ok {
		backend = bucketBackend{ctx, buckets, strings.TrimRight(path, "/")}
	} else {
		s.unpacking.scratch.place(path, limit)
	}
	return &Cache{cacheState: &cacheState{backend: backend, trimmer: trimmer{backend: backend, limit: limit}}}, nil
}

// Get returns the sections stored under key. Each is 8-byte aligned.
func (c *Cache) Get(key string) (sections [][]byte, ok bool) { return c.GetInto(key, new([]byte)) }

// GetInto is [Cache.Get] into a buffer, which it grows as needed. The sections last until the buffer's next use.
func (c *Cache) GetInto(key string, buffer *[]byte) (sections [][]byte, ok bool) {
	if c == nil {
		return nil, false
	}
	data, err := c.backend.load(c.scope.entryName(key), *buffer)
	if err != nil {
		return nil, false
	}
	*buffer = data
	return parseEntry(key, data)
}

// readEntry reads all of an entry of a known size.
func readEntry(r io.Reader, size int64, buffer []byte) ([]byte, error) {
	if room := int(size) + bytes.MinRead; cap(buffer) < room {
		buffer = make([]byte, 0, room)
	}
	entry := bytes.NewBuffer(buffer[:0])
	_, err := entry.ReadFrom(r)
	return entry.Bytes(), err
}

func parseEntry(key string, data []byte) (sections [][]byte, ok bool) {
	if len(data) < 16 || !bytes.HasPrefix(data, []byte(cacheMagic)) {
		return nil, false
	}
	sum, body := binary.LittleEndian.Uint64(data[8:]), data[16:]
	if sum != checksum(key, body) {
		return nil, false
	}
	for len(body) >= 8 {
		length := binary.LittleEndian.Uint64(body)
		if body = body[8:]; length > uint64(len(body)&^7) {
			return nil, false
		}
		sections = append(sections, body[:length:length])
		body = body[(length+7)&^7:]
	}
	return sections, true
}

// Put stores sections under key. A failure only costs time later, so it is
// kept for [Cache.Err] and not returned.
func (c *Cache) Put(key string, sections ...[]byte) {
	if c == nil {
		return
	}
	pieces := make([][]byte, 1, 1+3*len(sections))
	size := int64(16)
	for _, section := range sections {
		size += 8 + int64(len(section)+7)&^7
		length := binary.LittleEndian.AppendUint64(nil, uint64(len(section)))
		pieces = append(pieces, length, section, make([]byte, -len(section)&7))
	}
	pieces[0] = binary.LittleEndian.AppendUint64([]byte(cacheMagic), checksum(key, pieces[1:]...))
	name := c.scope.entryName(key)
	if err := c.backend.save(name, pieces); err != nil {
		err = fmt.Errorf("writing to the cache: %w", err)
		c.failure.CompareAndSwap(nil, &err)
		return
	}
	if c.scope != "" {
		c.versions.removeReplaced(c.backend, name)
	}
	c.trimmer.spend(size)
}

// Err returns the first failure to write.
func (c *Cache) Err() error {
	if c == nil || c.failure.Load() == nil {
		return nil
	}
	return *c.failure.Load()
}

func checksum(key string, pieces ...[]byte) uint64 {
	hash := xxh3.New()
	_, _ = hash.WriteString(key)
	for _, piece := range pieces {
		_, _ = hash.Write(piece)
	}
	return hash.Sum64()
}
