// Package web embeds the page: ES modules, CSS and SVG that are served as they are written.
package web

import (
	"embed"
	"io/fs"
)

//go:embed static
var files embed.FS

// Static holds index.html and the files that it loads.
var Static, _ = fs.Sub(files, "static") // Sub fails only on a malformed name.
