package main

import (
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// corpusExpressions are emails, base64, phone numbers, titles and capitals.
var corpusExpressions = []string{
	`[\w.+-]+@[\w-]+\.[\w.]+`, `[A-Za-z0-9+/]{40,}`, `\(?\d{3}\)?[-. ]\d{3}[-. ]\d{4}`, `(?i)\b(king|queen|duke) of \w+`, `\b[A-Z]{2,}\b`,
}

// corpus times leaks, near-duplicates and regular expressions on 100M tokens of text.
func (b *bench) corpus() {
	folder := b.path("data", "corpus")
	if _, err := os.Stat(folder); err != nil {
		module := strings.TrimSpace(string(b.run("go", "list", "-m", "-f", "{{.Dir}}", "github.com/pkoukk/tiktoken-go-loader")))
		check(os.RemoveAll(folder + ".unfinished"))
		b.run(b.python("corpus.py", "make", folder+".unfinished", filepath.Join(module, "assets", "r50k_base.tiktoken"), "100000000")...)
		check(os.Rename(folder+".unfinished", folder))
	}
	b.warmData("corpus")
	serve := []string{filepath.Join(folder, "data"), "--tokenizer=gpt2", "--against", filepath.Join(folder, "items.jsonl")}
	s := b.start(b.laltweb(serve...)...)
	defer s.stop()

	theirs := b.peer(b.python("corpus.py", "leaks", folder)...)
	agree("leaked items", s.field("corpus/leaks/items", "n_leaked"), theirs.Answer)
	ours := b.firstTime(serve, []string{"corpus/leaks/items"})
	b.report.compare("Leaks of 10,000 items in 100M tokens", seconds, ours, "a Python set of 8-grams, scaled from 2M", theirs.Seconds, 25)

	theirs = b.peer(b.python("corpus.py", "similar", folder)...)
	agree("near-duplicates", s.field("head/duplicates?similarity=0.8", "n_duplicates"), theirs.Answer)
	ours = b.firstTime(serve, []string{"corpus/duplicates?similarity=0.8"})
	b.report.compare("Near-duplicates in 100M tokens", seconds, ours, "datasketch, scaled from 2M", theirs.Seconds, 600)

	b.manyDocuments()

	ourMean, theirMean, root := 1.0, 1.0, 1/float64(len(corpusExpressions))
	for _, expression := range corpusExpressions {
		path := "corpus/search?limit=0&regex=" + url.QueryEscape(expression)
		theirs = b.peer(b.python("corpus.py", "grep", folder, expression)...)
		agree("matches of "+expression, s.field(path, "count"), theirs.Answer)
		ours = b.firstTime(serve, []string{path})
		b.report.record("Search for `"+strings.ReplaceAll(expression, "|", `\|`)+"`; ripgrep takes "+seconds(theirs.Seconds), seconds, ours, 0)
		ourMean, theirMean = ourMean*math.Pow(ours, root), theirMean*math.Pow(theirs.Seconds, root)
	}
	b.report.compare("Five regular expressions in 100M tokens, geometric mean", seconds, ourMean, "ripgrep, on decoded text", theirMean, 2)
}

// manyDocuments finds near-duplicates among far more documents than --memory has room for.
func (b *bench) manyDocuments() {
	const copiesPerMillion = 1000
	millions := 10 * b.Scale
	file := b.path("documents.bin")
	b.run(b.python("corpus.py", "short_documents", file, fmt.Sprint(millions), fmt.Sprint(copiesPerMillion))...)
	defer os.Remove(file)
	label := fmt.Sprintf("Near-duplicates among %dM documents", millions)
	b.underLoad(label, []string{file, "--tokenizer=gpt2", "--cache-size=1GB"}, func(s *server) {
		const path = "documents/duplicates?similarity=0.8"
		b.report.record(label, seconds, s.time(path), 0)
		agree("planted copies", s.field(path, "n_duplicates"), float64(millions*copiesPerMillion))
	})
}
