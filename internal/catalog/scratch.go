package catalog

import "strings"

// ScratchDir returns the folder for temporary files: the cache's if that is local, or else "" for the system's.
func (c *Catalog) ScratchDir() string {
	if strings.Contains(c.options.CacheDir, "://") {
		return ""
	}
	return c.options.CacheDir
}
