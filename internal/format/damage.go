package format

import (
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// MaxTokens bounds a number of tokens that a file claims, so that their size in bytes fits an int64.
const MaxTokens = 1 << 59

// CutHeader is the problem of a file that ends inside its header.
func CutHeader(file *storage.File, needed int64) string {
	return fmt.Sprintf("%s is cut inside its header, which needs %d bytes; %d are present", file.Name(), needed, file.Size())
}

// CutShort is the problem of a file that is smaller than its header says.
func CutShort(file *storage.File, sample int64, needed uint64) string {
	return fmt.Sprintf("the header calls for %d bytes, but %d are present, and sample %d is the first that is not whole; "+
		"the file is cut short, or the header is corrupt", needed, file.Size(), sample)
}

// PastEnd is the problem of a sample that lies past the end of its file. It
// ends at byte needed, and the index's last sample at byte total.
func PastEnd(file *storage.File, sample int64, needed, total uint64) string {
	return fmt.Sprintf("the index needs %d bytes of %s, but %d are present; sample %d, which ends at byte %d, is the first that "+
		"cannot be read; the file is cut short, or the index is corrupt", max(needed, total), file.Name(), file.Size(), sample, needed)
}

// TrailingBytes returns the fault of a file that goes on past byte end, if it does.
func TrailingBytes(file *storage.File, end int64, cause string) []dataset.Fault {
	if file.Size() <= end {
		return nil
	}
	return []dataset.Fault{{Code: "trailing_bytes", Message: fmt.Sprintf(
		"%d bytes from byte %d on belong to no sample; %s", file.Size()-end, end, cause)}}
}
