package catalog

import "laltweb/internal/storage"

// ScratchDir returns the folder for temporary files: the cache's if that is local, or else "" for the system's.
func (c *Catalog) ScratchDir() string {
	if storage.IsURL(c.options.CacheDir) {
		return ""
	}
	return c.options.CacheDir
}
