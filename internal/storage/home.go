package storage

import (
	"os"
	"strings"
)

// ExpandHome does what the shell leaves undone inside quotes, after "NAME=" or in a config file.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
