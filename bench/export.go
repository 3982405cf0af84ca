package main

import (
	"os"
	"path/filepath"
)

// exports times whole commands, with the index in the cache. Both sides end by syncing their files to the disk.
// They take turns, as the disk and the memory have slow spells that outlast five runs.
func (b *bench) exports() {
	const lengths = "200..2000"
	for _, c := range []struct{ work, format, input, peer string }{
		{"Filter and write Parquet with every column", "parquet", "in.parquet", "pyarrow"},
		{"Filter and write Megatron", "megatron", "in.bin", "numpy"},
		{"Filter and write a flat stream", "flat", "in.bin", "numpy"},
	} {
		folder := b.path("data", "export-"+c.format)
		if _, err := os.Stat(folder); err != nil {
			b.run(b.python("export.py", "make", c.format, folder)...)
		}
		input, outputs := filepath.Join(folder, c.input), b.path("exported")
		check(os.MkdirAll(outputs, 0o700))
		ours, theirs := filepath.Join(outputs, "ours"+filepath.Ext(input)), filepath.Join(outputs, "theirs"+filepath.Ext(input))

		remove := func(pattern string) {
			for _, earlier := range must(filepath.Glob(filepath.Join(outputs, pattern))) {
				check(os.Remove(earlier))
			}
		}
		times := b.medians(
			func() float64 {
				remove("ours.*")
				return timed(func() {
					b.run(b.binary, "export", input, "-o", ours, "--length", lengths, "--separator=50256", "--cache-dir", b.path("cache"))
				})
			},
			func() float64 {
				remove("theirs*")
				return b.peer(b.python("export.py", "write", c.format, input, theirs, lengths)...).Seconds
			},
		)
		agree("equal content", b.peer(b.python("export.py", "compare", c.format, ours, theirs)...).Answer, 1)
		b.report.compare(c.work, seconds, times[0], c.peer, times[1], 2)
		check(os.RemoveAll(outputs))
	}
}
