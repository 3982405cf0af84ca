package storage

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"
)

// ownFile matches entries and their unfinished copies. Nothing else in the
// folder is ever removed.
var ownFile = regexp.MustCompile(`^[0-9a-f]{32}\.laltweb(\.\d+\.tmp)?$`)

// abandonedAfter is the age at which an unfinished entry's writer is taken for dead.
const abandonedAfter = time.Hour

// folderShelf keeps entries in a folder that many processes may share.
type folderShelf struct {
	path  string
	limit int64

	mu sync.Mutex
	// allowance is how much more may be written before the folder is measured again.
	allowance int64
}

func (s *folderShelf) load(name string) ([]byte, error) {
	path := filepath.Join(s.path, name)
	data, err := os.ReadFile(path)
	if err == nil {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // Trimming goes by last use.
	}
	return data, err
}

// save does not sync: an entry that a crash tears fails its checksum.
func (s *folderShelf) save(name string, pieces [][]byte) error {
	if err := os.MkdirAll(s.path, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.path, name+".*.tmp")
	if err != nil {
		return err
	}
	out, size := bufio.NewWriter(file), 0
	for _, piece := range pieces {
		n, _ := out.Write(piece) // Flush reports the error.
		size += n
	}
	if err = errors.Join(out.Flush(), file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(s.path, name))
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	s.spend(int64(size))
	return nil
}

func (s *folderShelf) spend(size int64) {
	if s.limit <= 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.allowance -= size; s.allowance < 0 {
		// Other processes write here too, so look again well before the limit.
		s.allowance = min(s.limit-s.trim(), s.limit/10)
	}
}

// trim removes the least recently used entries from a folder that is over its
// limit, and returns the bytes that remain.
func (s *folderShelf) trim() (total int64) {
	listing, _ := os.ReadDir(s.path)
	var entries []fs.FileInfo
	for _, e := range listing {
		if !e.Type().IsRegular() || !ownFile.MatchString(e.Name()) {
			continue
		}
		info, err := e.Info()
		switch {
		case err != nil:
		case filepath.Ext(e.Name()) != ".tmp":
			entries = append(entries, info)
			total += info.Size()
		case time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(filepath.Join(s.path, e.Name()))
		}
	}
	if total <= s.limit {
		return total
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range entries {
		if total > s.limit-s.limit/10 && os.Remove(filepath.Join(s.path, info.Name())) == nil {
			total -= info.Size()
		}
	}
	return total
}
