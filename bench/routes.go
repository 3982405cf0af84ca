package main

import (
	"fmt"
	"io"
	"log"
	"path/filepath"
	"slices"
	"strings"
)

// routes times each route and command on each kind of data, with no peer, to show the gaps.
func (b *bench) routes() {
	names := []string{"tiny", "long", "long16", "short", "megatron", "flat", "arrow", "parquet"}
	tokenizer := "--tokenizer=" + filepath.Join(b.data("tokenizer"), "bpe.model")
	var grid grid
	for _, name := range names {
		path := b.warmData(name)
		args := []string{"d=" + path, tokenizer}
		command := func(words ...string) float64 {
			b.emptyCache()
			return timed(func() {
				_ = b.command(append([]string{b.binary, "--log-level=error", "--cache-dir=" + b.path("cache")}, append(words, args...)...)...).Run()
			})
		}
		grid.add("`laltweb info`", name, command("info"))
		grid.add("`laltweb check`", name, command("check"))

		b.emptyCache()
		s := b.start(b.laltweb(append(args, "other="+b.data("tiny"))...)...)
		s.awaitReady()
		for _, route := range repeatedRoutes {
			path, encoding, _ := strings.Cut(route, " ")
			round := 0
			grid.add("`"+strings.ReplaceAll(route, "%d", "N")+"`", name, b.median(func() float64 {
				round++
				return timed(func() { s.get("d/"+fmt.Sprintf(path, 37*round), encoding, io.Discard) })
			}))
		}
		for _, route := range scanningRoutes {
			grid.add("`"+route+"`", name, s.time("d/"+route))
		}
		s.stop()

		b.emptyCache()
		b.evict(path)
		grid.add("Cold page cache: start to stats", name, b.startToStats("d", args...))
		b.evict(path)
		s = b.start(b.laltweb(args...)...)
		s.awaitReady()
		grid.add("Cold page cache: batch of 64", name, s.time("d/batch?size=64&seed=1"))
		s.stop()
	}
	b.report.grid = grid.table(names)
}

// repeatedRoutes differ each time, by their number, so that nothing is remembered.
// An Accept-Encoding may follow.
var repeatedRoutes = []string{
	"samples/%d",
	"samples/%d?include=text,spans",
	"batch?size=64&max_len=512&seed=%d",
	"batch?size=64&max_len=512&seed=%d gzip",
	"batch?size=64&max_len=512&seed=%d zstd",
	"batch?size=64&max_len=512&seed=%d&format=npy",
	"batch?size=64&max_len=512&seed=%d&format=npz",
	"batch?size=64&max_len=512&seed=%d&include=text",
	"batch?size=64&max_len=512&seed=%d&include=spans",
	"samples?max_len=64&length=%d..",
	"samples?max_len=64&sort=-length&length=..%d",
	"histogram?bins=%d",
	"packing?seq_len=%d",
	"locate?token=%d",
}

// scanningRoutes are asked once each, in this order.
var scanningRoutes = []string{
	"findings", "tokens", "duplicates", "compare/other",
	"search?ids=4,3,7,5", "search?q=tarino", "search?q=Tarino&ignore_case=true", "search?q=a",
	"samples?max_len=64&sort=-repeated", "histogram?of=surprisal", "groups?by=shard", "map",
	"export?format=lalt", "export?format=jsonl",
}

// A grid is times by row and column.
type grid struct {
	rows  []string
	cells map[[2]string]float64
}

func (g *grid) add(row, column string, took float64) {
	if g.cells == nil {
		g.cells = map[[2]string]float64{}
	}
	if !slices.Contains(g.rows, row) {
		g.rows = append(g.rows, row)
	}
	g.cells[[2]string{row, column}] = took
	log.Printf("%s on %s: %s", row, column, seconds(took))
}

func (g *grid) table(columns []string) []string {
	table := []string{"| Work | " + strings.Join(columns, " | ") + " |", strings.Repeat("|---", len(columns)+1) + "|"}
	for _, row := range g.rows {
		line := "| " + row
		for _, column := range columns {
			line += " | " + seconds(g.cells[[2]string{row, column}])
		}
		table = append(table, line+" |")
	}
	return table
}
