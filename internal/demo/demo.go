// Package demo holds the datasets that laltweb serves when given no path:
// demo.bin is clean, demo_planted_faults.bin is not, demo_chat.jsonl is a chat
// set with a fault in its mask, and demo.model decodes them all.
package demo

import (
	"embed"
	"io/fs"
)

//go:generate go run ./gen files

//go:embed files
var embedded embed.FS

// Files is a flat folder of datasets and their tokenizer.
var Files, _ = fs.Sub(embedded, "files") // Sub fails only on a malformed name.
