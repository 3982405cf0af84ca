package main

import (
	"os"
	"path/filepath"
)

// shortSamples times the work that costs most for each sample, on 37.5M of them.
func (b *bench) shortSamples() {
	short, lines := b.warmData("short"), b.path("exported.jsonl")
	args := []string{short, "--tokenizer", filepath.Join(b.data("tokenizer"), "bpe.model")}
	b.besideBaseline("`laltweb check`, short", func(b *bench) float64 {
		b.emptyCache()
		return timed(func() {
			b.run(append([]string{b.binary, "check", "--log-level=error", "--cache-dir=" + b.path("cache")}, args...)...)
		})
	})
	b.besideBaseline("Search for one letter, short", func(b *bench) float64 { return b.askNewServer(args, "short/search?q=a") })
	b.besideBaseline("A JSONL export, short", func(b *bench) float64 {
		b.emptyCache()
		defer os.Remove(lines)
		return timed(func() { b.run(b.binary, "export", short, "-o", lines, "--cache-dir", b.path("cache")) })
	})
}

// besideBaseline measures this laltweb, in turns with the earlier one if that is given.
func (b *bench) besideBaseline(work string, measure func(*bench) float64) {
	ours := func() float64 { return measure(b) }
	if b.Baseline == "" {
		b.report.record(work, seconds, b.median(ours), 0)
		return
	}
	earlier := *b
	earlier.binary = b.Baseline
	times := b.medians(ours, func() float64 { return measure(&earlier) })
	b.report.compare(work, seconds, times[0], "baseline", times[1], 2)
}
