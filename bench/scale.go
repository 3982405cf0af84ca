package main

import (
	"fmt"
	"os"
)

func (b *bench) scale() {
	for _, size := range []struct {
		name, label     string
		seconds, memory float64
	}{
		{"shards1k", "1,000 shards and 100M samples", 0, 0},
		{"shards10k", "10,000 shards and 1B samples", 0.6, 300e6},
	} {
		folder := b.data(size.name)
		b.emptyCache()
		b.report.record("Start to exact stats, "+size.label, seconds, b.startToStats("web", folder), 0)
		b.report.record("Start to exact stats from the cache, "+size.label, seconds,
			b.median(func() float64 { return b.startToStats("web", folder) }), size.seconds)

		s := b.start(append([]string{"prlimit", "--nofile=1024:1024"}, b.laltweb(folder)...)...)
		for seed := range 200 {
			s.time(fmt.Sprint("web/batch?size=64&seed=", seed))
		}
		b.report.record("Private memory after 200 batches, "+size.label, megabytes, privateMemory(s.Cmd), size.memory)
		open := must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.Process.Pid)))
		b.report.record("Open files, "+size.label, func(n float64) string { return fmt.Sprint(n) }, float64(len(open)), 1024)
		s.stop()
	}
	b.emptyCache()
}
