package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// streamFlags say how to read the stream of peers/load.py.
var streamFlags = []string{"--dtype=uint16", "--eos=2", "--vocab-size=32768"}

// copyStream cuts a copy of the stream into shards, and returns their folder and the last one.
func (b *bench) copyStream(shards int64) (folder, last string) {
	folder = b.path("growing")
	check(os.RemoveAll(folder))
	check(os.Mkdir(folder, 0o700))
	stream := must(os.Open(filepath.Join(b.loadData("stream"), "stream.bin")))
	defer stream.Close()
	size := must(stream.Stat()).Size() / shards &^ 1
	for i := range shards {
		last = filepath.Join(folder, fmt.Sprintf("web_%02d.bin", i))
		file := must(os.Create(last))
		must(io.CopyN(file, stream, size))
		check(file.Close())
	}
	return folder, last
}

// keepAppending adds a document to a file after each pause.
func keepAppending(path string, pause time.Duration) (stop func()) {
	return every(pause, func() {
		file := must(os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0))
		must(file.Write([]byte{9, 0, 8, 0, 2, 0}))
		check(file.Close())
	})
}

func (b *bench) growingFile() {
	folder, file := b.copyStream(1)
	b.underLoad(fmt.Sprintf("Polling the findings of a growing file of %d00 MB", 2*b.Scale), append([]string{folder}, streamFlags...), func(s *server) {
		s.time("web/findings")
		before := folderSize(b.path("cache"))
		stop := keepAppending(file, 500*time.Millisecond)
		var slowest float64
		for began := time.Now(); time.Since(began) < 10*time.Second; time.Sleep(100 * time.Millisecond) {
			slowest = max(slowest, s.time("web/findings"))
		}
		stop()
		b.report.record("The slowest answer, with none refused", seconds, slowest, 0)
		b.report.record("The cache after 10 s, over its first size", count, folderSize(b.path("cache"))/before, 3)
	})
}

func (b *bench) growingShard() {
	folder, last := b.copyStream(9)
	defer keepAppending(last, 50*time.Millisecond)()
	for _, words := range [][]string{{"export", "--force", "--format=lalt16", "-o", b.path("grown.bin")}, {"check"}} {
		const runs = 6
		var failed float64
		for range runs {
			cmd := b.command(b.capped(slices.Concat(words, streamFlags, []string{folder})...)...)
			if cmd.Run() != nil {
				failed++
			}
		}
		b.report.record(fmt.Sprintf("Of %d runs of `%s` while one of 9 shards grows, those that fail", runs, words[0]), count, failed, 0)
	}
}

func folderSize(folder string) (bytes float64) {
	check(filepath.WalkDir(folder, func(_ string, entry os.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() { // An entry may be removed meanwhile.
			bytes += float64(info.Size())
		}
		return nil
	}))
	return bytes
}
