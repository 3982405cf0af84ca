package main

import (
	"fmt"
	"path/filepath"
)

// firstTime is the median time of requests to a new server that has indexed
// its data and remembers nothing else.
func (b *bench) firstTime(serve, paths []string) float64 {
	return b.median(func() float64 { return b.askNewServer(serve, paths...) })
}

func (b *bench) askNewServer(serve []string, paths ...string) float64 {
	b.emptyCache()
	s := b.start(b.laltweb(serve...)...)
	defer s.stop()
	s.awaitReady()
	return s.time(paths...)
}

func (b *bench) analyses() {
	long, tokenizer := b.warmData("long"), filepath.Join(b.data("tokenizer"), "bpe.model")
	file, serve := filepath.Join(long, "long.bin"), []string{long, "--tokenizer", tokenizer}
	s := b.start(b.laltweb(serve...)...)
	defer s.stop()

	theirs := b.peer(b.python("analysis.py", "count", file)...)
	agree("distinct ids", s.field("long/tokens", "n_distinct"), theirs.Answer)
	ours := b.firstTime(serve, []string{"long/findings", "long/tokens", "long/duplicates"})
	b.report.compare("Token counts, duplicates and all findings, long", seconds, ours, "`np.bincount` alone", theirs.Seconds, 1)

	const ids = "4,3,7,5"
	theirs = b.peer(b.python("analysis.py", "find", file, ids)...)
	agree("matches", s.field("long/search?ids="+ids, "count"), theirs.Answer)
	ours = b.firstTime(serve, []string{"long/search?ids=" + ids})
	b.report.compare("Search for 4 ids, long", seconds, ours, "chunked numpy", theirs.Seconds, 2)

	const text = "tarino"
	theirs = b.peer(b.python("analysis.py", "decode", file, tokenizer, text)...)
	ours = b.firstTime(serve, []string{"long/search?q=" + text})
	b.report.compare("Search for text, long", seconds, ours, "SentencePiece, scaled from 10M tokens", theirs.Seconds, 200)
}

func (b *bench) tensors() {
	folder := b.warmData("tensors")
	s := b.start(b.laltweb(folder)...)
	defer s.stop()
	file, round := filepath.Join(folder, "values.npy"), 0
	for _, ops := range []string{"sum,min,max,argmax,std", "sum", "mean", "min", "max", "argmin", "argmax", "var", "std", "norm", "nan_count", "inf_count"} {
		// Each selection is the whole tensor but for a few values, so no result is remembered.
		ours := b.median(func() float64 {
			round++
			return s.time(fmt.Sprintf("/api/v1/tensors/values.npy/reduce?id=0&op=%s&select=%d:", ops, round))
		})
		goal := 1.0
		if len(ops) > len("nan_count") {
			goal = 3
		}
		b.report.compare("Reduce 1 GiB of float32: "+ops, seconds, ours, "numpy", b.peer(b.python("tensors.py", "reduce", file, ops)...).Seconds, goal)
	}

	model := filepath.Join(folder, "model.safetensors")
	s = b.start(b.laltweb(b.data("tiny"), "--model", model)...)
	defer s.stop()
	// Both are bound by the memory's speed, which changes by half from one second to the next.
	// So they take many turns, each the median of as many calls as the peer makes.
	const calls = 15
	times := mediansOf(8*b.Repeats+1,
		func() float64 {
			return mediansOf(calls, func() float64 {
				round++
				return s.time(fmt.Sprint("tiny/tokens/", round))
			})[0]
		},
		func() float64 { return b.peer(b.python("tensors.py", "product", model)...).Seconds },
	)
	b.report.compare("Nearest tokens in a 128k x 1024 table", seconds, times[0], "numpy's matrix-vector product", times[1], 1)
}
