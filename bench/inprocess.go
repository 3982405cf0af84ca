package main

import (
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/rs/zerolog"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

// heapBallast is the command's, so that work in this process meets as few garbage collections as it does there.
var heapBallast = make([]byte, 8<<20)

// open indexes the one dataset at path, with no cache.
func (b *bench) open(path string) (*catalog.Catalog, *dataset.Dataset) {
	defer runtime.KeepAlive(heapBallast)
	c := must(catalog.Open(b.ctx, catalog.Options{Sources: []catalog.Source{{Path: path}}, Log: zerolog.Nop()}))
	return c, must(c.Entries()[0].Wait(b.ctx))
}

// lookUp returns the mean seconds to read size random samples, over count reads.
func lookUp(d *dataset.Dataset, size int, maxLen int64, count int) float64 {
	var reader dataset.Reader
	samples := make([]dataset.Sample, size)
	return timed(func() {
		for range count {
			for i := range samples {
				samples[i] = d.Find(rand.Int64N(d.Len()), 0, maxLen)
			}
			check(reader.Read(samples, dataset.Extras{}))
		}
	}) / float64(count)
}

func (b *bench) formats() {
	for _, f := range []struct {
		name, label, peer string
		batchGoal         float64
		batches           int
	}{
		{"megatron", "Megatron", "numpy", 2, 2000},
		{"flat", "flat stream", "numpy", 2, 2000},
		{"arrow", "Arrow", "`datasets`", 2, 2000},
		{"parquet", "Parquet", "pyarrow", 10, 10},
	} {
		path := b.warmData(f.name)
		var tokens float64
		open := func() float64 {
			var c *catalog.Catalog
			defer func() { c.Close() }()
			return timed(func() {
				c, _ = b.open(path)
				tokens = float64(*c.Entries()[0].Stats().Tokens)
			})
		}
		// The peer reports a median of its own, so laltweb's turn is one too.
		times := b.medians(func() float64 { return b.median(open) }, func() float64 {
			theirs := b.peer(b.python("formats.py", f.name, "open", path)...)
			agree(f.name+" tokens", tokens, theirs.Answer)
			return theirs.Seconds
		})
		b.report.compare("Open to exact length stats in process, "+f.label, seconds, times[0], f.peer, times[1], 2)

		c, d := b.open(path)
		ours := b.median(func() float64 { return lookUp(d, 64, math.MaxInt64, f.batches) })
		c.Close()
		theirs := b.peer(b.python("formats.py", f.name, "batch", path)...)
		b.report.compare("Batch of 64 in process, "+f.label, seconds, ours, f.peer, theirs.Seconds, f.batchGoal)
	}
}
