package main

import (
	"io"
	"log"
	"os"
	"path/filepath"
)

// data returns the path of one of the files of peers/generate.py, made if need be.
func (b *bench) data(name string) string {
	path := b.path("data", name)
	if _, err := os.Stat(path); err != nil {
		log.Print("making ", name)
		b.run(b.python("generate.py", b.path("data"), name)...)
	}
	return path
}

// warmData is data for a measurement that starts with the files in the page cache.
func (b *bench) warmData(name string) string {
	path := b.data(name)
	check(filepath.WalkDir(path, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			file := must(os.Open(path))
			defer file.Close()
			_, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{file}, make([]byte, 1<<20))
		}
		return err
	}))
	return path
}

// evict drops a folder's files from the page cache.
func (b *bench) evict(folder string) {
	for _, entry := range must(os.ReadDir(folder)) {
		b.run("dd", "if="+filepath.Join(folder, entry.Name()), "iflag=nocache", "count=0", "status=none")
	}
}
