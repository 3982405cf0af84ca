package benchmark

import (
	"path"
	"slices"
	"strings"
)

// Formats lists, for a message, those that [Read] takes.
const Formats = "text, JSONL, JSON, CSV, Parquet or Arrow"

// Stem returns the name of the file at a path, less its extensions.
func Stem(filePath string) string {
	stem, _, _ := splitName(filePath[strings.LastIndexAny(filePath, `/\`)+1:])
	return stem
}

// HasKnownFormat reports whether a file's extension is that of a benchmark.
func HasKnownFormat(name string) bool {
	_, extension, _ := splitName(name)
	return readers[extension] != nil || tables[extension] != nil
}

// IsCompanion reports whether a file that lies among a benchmark's only describes, loads or repeats it.
// Taken for items, a licence would be a leak in any corpus of code.
func IsCompanion(name string) bool {
	stem, extension, _ := splitName(strings.ToLower(name))
	switch extension {
	case ".py", ".sh", ".yaml", ".yml", ".cff":
		return true
	case ".arrow":
		return strings.HasPrefix(stem, "cache-") // Hugging Face's map and filter leave their results so.
	case "", ".txt", ".md":
		return slices.Contains([]string{"readme", "license", "licence"}, stem)
	}
	return extension == ".json" && slices.Contains([]string{"dataset_info", "dataset_infos", "dataset_dict", "state"}, stem)
}

func splitName(name string) (stem, extension, compression string) {
	if compression = strings.ToLower(path.Ext(name)); unpackers[compression] == nil {
		compression = ""
	}
	name = name[:len(name)-len(compression)]
	return strings.TrimSuffix(name, path.Ext(name)), strings.ToLower(path.Ext(name)), compression
}
