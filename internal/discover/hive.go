package discover

import (
	"net/url"
	"slices"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// hiveNull is the value of a folder whose rows have none.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// partitionOf reads a folder's name as Hive's column=value.
func partitionOf(folder *storage.Folder) (dataset.Partition, bool) {
	name, value, ok := strings.Cut(folder.Name(), "=")
	return dataset.Partition{Name: unescape(name), Value: unescape(value)}, ok && name != "" && folder.Parent() != folder
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// partitions returns the columns that the Hive folders right above a file give it, outermost first.
func partitions(file *storage.File) (columns []dataset.Partition) {
	for folder := file.Folder(); ; folder = folder.Parent() {
		column, ok := partitionOf(folder)
		if !ok {
			return columns
		}
		named := func(inner dataset.Partition) bool { return inner.Name == column.Name }
		if column.Value != hiveNull && !slices.ContainsFunc(columns, named) {
			columns = slices.Insert(columns, 0, column)
		}
	}
}

// hiveRoot returns the shard's folder, or the one above its Hive folders. It never leaves the path that the user gave.
func (s *foundShard) hiveRoot() *storage.Folder {
	folder := s.Files[0].Folder()
	for ; folder != s.root; folder = folder.Parent() {
		if _, ok := partitionOf(folder); !ok {
			break
		}
	}
	return folder
}
