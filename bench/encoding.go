package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"laltweb/internal/encode"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// encoding times each kind of tokenizer on 4 MB of prose and code, on one core, beside its own library.
func (b *bench) encoding() {
	folder := b.path("data", "encoding")
	if _, err := os.Stat(folder); err != nil {
		module := strings.TrimSpace(string(b.run("go", "list", "-m", "-f", "{{.Dir}}", "github.com/pkoukk/tiktoken-go-loader")))
		check(os.RemoveAll(folder + ".unfinished"))
		b.run(b.python("encoding.py", "make", folder+".unfinished", filepath.Join(module, "assets"), "4000000")...)
		check(os.Rename(folder+".unfinished", folder))
	}
	var texts []string
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "texts.json"))), &texts))
	store := storage.NewStore()
	defer store.Close()

	for _, c := range []struct{ file, label, peer string }{
		{"r50k_base.tiktoken", "GPT-2", "tiktoken"},
		{"o200k_base.tiktoken", "o200k", "tiktoken"},
		{"bytelevel.json", "byte-level BPE", "tokenizers"},
		{"wordpiece.json", "WordPiece", "tokenizers"},
		{"bpe.model", "SentencePiece BPE", "SentencePiece"},
		{"unigram.model", "Unigram", "SentencePiece"},
	} {
		encoder := must(encode.For(must(vocab.NewLibrary().Open(store.Snapshot(b.ctx), filepath.Join(folder, c.file)))))
		var sum int64
		ours := b.median(func() float64 {
			// Two collections empty a sync.Pool, so no word is remembered from the run before.
			runtime.GC()
			runtime.GC()
			return timed(func() { sum = sumOfIDs(encoder, texts) })
		})
		theirs := b.peer(b.python("encoding.py", "encode", folder, c.file)...)
		agree("the sum of the ids under "+c.file, float64(sum), theirs.Answer)
		b.report.compare("Encode 4 MB in process, "+c.label, seconds, ours, c.peer, theirs.Seconds, 1)
	}
}

func sumOfIDs(encoder *encode.Encoder, texts []string) (sum int64) {
	var ids []int64
	for _, text := range texts {
		ids = must(encoder.Append(ids[:0], text))
		for _, id := range ids {
			sum += id
		}
	}
	return sum
}
