// Package demo holds the datasets that laltweb serves when given no path.
package demo

import (
	"embed"
	"io/fs"
)

// Files is a flat folder of datasets and their tokenizer.
var Files fs.FS = embed.FS{}
