package main

import (
	"fmt"
	"math"
	"os"
)

// rowwise times JSONL against pyarrow, and JSONL, MDS and litdata against laltweb's own reading of the same rows in a table.
func (b *bench) rowwise() {
	if _, err := os.Stat(b.path("data", "rowwise")); err != nil {
		b.run(b.python("rowwise.py", "make", b.path("data", "rowwise"))...)
	}
	parquet, jsonl := b.timeRows("parquet"), b.timeRows("jsonl")
	theirs := b.peer(b.python("rowwise.py", "open", b.path("data", "rowwise", "jsonl"))...)
	agree("JSONL's tokens", jsonl.tokens, theirs.Answer)
	b.report.compare("Open 500 MB of JSONL to exact lengths", seconds, jsonl.open, "`pyarrow.json`", theirs.Seconds, 5)
	b.report.compare("Batch of 64 in process, JSONL", seconds, jsonl.batch, "laltweb on Parquet", parquet.batch, 1)

	b.besideArrow("mds", "MDS")
	b.besideArrow("litdata", "litdata")
	ours, theirsPacked := b.timeRows("mds-zstd"), b.timeRows("arrow-zstd")
	agree("compressed MDS's tokens", ours.tokens, theirsPacked.tokens)
	b.report.compare("Batch of 64 in process, MDS with zstd", seconds, ours.batch, "laltweb on Arrow with zstd", theirsPacked.batch, 1)
}

// besideArrow times a server's start and its batches, in turns with one that has the same rows as Arrow.
func (b *bench) besideArrow(name, label string) {
	const batches, turns = 100, 101 // The two differ by less than one run does from the next.
	var starts, serves []func() float64
	var tokens []float64
	for _, folder := range []string{name, "arrow"} {
		source := "rows=" + b.warmData("rowwise/"+folder)
		s := b.start(b.laltweb(source)...)
		defer s.stop()
		tokens = append(tokens, s.field("rows", "n_tokens"))
		paths := make([]string, batches)
		for i := range paths {
			paths[i] = fmt.Sprint("rows/batch?size=64&seed=", i)
		}
		starts = append(starts, func() float64 { b.emptyCache(); return b.startToStats("rows", source) })
		serves = append(serves, func() float64 { return s.time(paths...) / batches })
	}
	agree(label+"'s tokens", tokens[0], tokens[1])
	opened, served := mediansOf(turns, starts...), mediansOf(turns, serves...)
	b.report.compare("Start to exact stats, "+label, seconds, opened[0], "laltweb on Arrow", opened[1], 1)
	b.report.compare("Batch of 64 over HTTP, "+label, seconds, served[0], "laltweb on Arrow", served[1], 1)
}

type rowTimes struct{ tokens, open, batch float64 }

func (b *bench) timeRows(name string) (times rowTimes) {
	path := b.warmData("rowwise/" + name)
	times.open = b.median(func() float64 {
		var done func()
		defer func() { done() }()
		return timed(func() {
			c, d := b.open(path)
			d.Lengths.Summary()
			times.tokens, done = float64(d.Tokens()), c.Close
		})
	})
	c, d := b.open(path)
	defer c.Close()
	// As many batches as take about a tenth of a second, once the first has mapped or unpacked the files.
	lookUp(d, 64, math.MaxInt64, 2)
	batches := int(0.1/lookUp(d, 64, math.MaxInt64, 2)) + 1
	times.batch = b.median(func() float64 { return lookUp(d, 64, math.MaxInt64, batches) })
	return times
}
