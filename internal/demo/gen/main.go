// Gen writes the demo's files into the folder that it is given. It computes with
// integers and a seeded generator alone, so every machine writes the same bytes.
package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"

	"laltweb/internal/format/lalt/lalttest"
)

const (
	vocabularySize = 1024
	cleanSamples   = 400
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen FOLDER")
	}
	for name, data := range generate() {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), data, 0o600); err != nil {
			log.Fatal(err)
		}
	}
}

func generate() map[string][]byte {
	topics := readTopics()
	model := train(append(slices.Concat(topics...), welcome), vocabularySize)
	w := newWriter(topics)
	clean := append([][]int64{model.sample(welcome)}, model.samples(w.documents(cleanSamples-1))...)
	return map[string][]byte{
		"demo.model":              model.marshal(),
		"demo.bin":                lalttest.File(vocabularySize, clean...),
		"demo_planted_faults.bin": plantFaults(model, w, clean),
		"demo_chat.jsonl":         writeChat(model, w),
	}
}
