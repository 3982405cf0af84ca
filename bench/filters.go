package main

import (
	"fmt"
	"path/filepath"
)

// filters times the measures, and a filter on a cached one beside a filter on length.
func (b *bench) filters() {
	serve := []string{b.warmData("long"), "--tokenizer", filepath.Join(b.data("tokenizer"), "bpe.model")}
	for _, measure := range []string{"distinct", "repeated", "bytes_per_token"} {
		b.report.record("First sort by `"+measure+"`, long", seconds, b.firstTime(serve, []string{"long/samples?max_len=0&sort=" + measure}), 0)
	}
	s := b.start(b.laltweb(serve...)...)
	defer s.stop()
	round := 0
	filtering := func(filter string) func() float64 {
		return func() float64 {
			round++ // No selection is remembered.
			return s.time(fmt.Sprintf("long/samples?limit=1&max_len=0&"+filter, 100+round))
		}
	}
	times := mediansOf(8*b.Repeats+1, filtering("where=distinct<0.%d"), filtering("length=%d.."))
	b.report.compare("Filter on a cached measure, long", seconds, times[0], "a filter on length", times[1], 1)
}
