package storage

import (
	"bytes"
	"cmp"
	"fmt"
)

// CheckNotPlaceholder returns an error if head is the start of a Git LFS pointer or of a
// compressed file, which people get in place of the data. The message calls the file subject.
func CheckNotPlaceholder(subject string, head []byte) error {
	switch {
	case bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/")):
		return fmt.Errorf("%s is a Git LFS pointer, not the data; fetch that with `git lfs pull`", subject)
	case isGzip(head):
		return fmt.Errorf("%s is compressed with gzip; decompress it first", subject)
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return fmt.Errorf("%s is compressed with zstd; decompress it first", subject)
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		return fmt.Errorf("%s is compressed with xz; decompress it first", subject)
	case bytes.HasPrefix(head, []byte("BZh")) && bytes.HasPrefix(head[min(4, len(head)):], []byte("1AY&SY")):
		return fmt.Errorf("%s is compressed with bzip2; decompress it first", subject)
	}
	return nil
}

// CheckNotPlaceholder is [CheckNotPlaceholder] for a file with no header, whose bytes could be anything.
// It reads only a file that is small enough to be a pointer. The caller notices a
// compressed file by its size, which does not match the index.
func (f *File) CheckNotPlaceholder() error {
	const longestPointer = 1024
	if f.Size() > longestPointer {
		return nil
	}
	head, err := f.Head(longestPointer)
	return cmp.Or(err, CheckNotPlaceholder(f.name, head))
}

// ReadText is [File.ReadAll] for a UTF-8 file that a person may have saved. It drops a byte-order mark.
func (f *File) ReadText(limit int64) ([]byte, error) {
	data, err := f.ReadAll(limit)
	if err != nil {
		return nil, err
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), CheckTextNotPlaceholder(f.name, data)
}

// CheckTextNotPlaceholder is [CheckNotPlaceholder] for a file that should be UTF-8, so it also refuses UTF-16.
func CheckTextNotPlaceholder(subject string, head []byte) error {
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return fmt.Errorf("%s is UTF-16 text; save it as UTF-8", subject)
	}
	return CheckNotPlaceholder(subject, head)
}

// isGzip looks past the magic, which two ordinary tokens can spell, at the
// flags, the level and the operating system.
func isGzip(head []byte) bool {
	return len(head) >= 10 && bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) &&
		head[3] < 32 && (head[8] == 0 || head[8] == 2 || head[8] == 4) && (head[9] <= 13 || head[9] == 255)
}
