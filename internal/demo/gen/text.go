package main

import (
	_ "embed"
	"math/rand/v2"
	"strings"
	"unicode"
)

const rareCharacter = "鲸"

const welcome = "Welcome to laltweb! 👋 This is a sample of a training set, token by token. " +
	"Common words get a token each, while a rare character such as " + rareCharacter + " is spelled in three bytes. " +
	"Draw a random batch, search for the lighthouse, or see what is wrong with the other dataset."

// topicsText has a sentence on each line, and an empty line between topics.
//
//go:embed topics.txt
var topicsText string

func readTopics() (topics [][]string) {
	var topic []string
	for line := range strings.Lines(topicsText + "\n") {
		if line = strings.TrimSpace(line); line != "" {
			topic = append(topic, strings.ReplaceAll(line, `\n`, "\n"))
		} else {
			topics, topic = append(topics, topic), nil
		}
	}
	return topics
}

// A writer combines sentences into documents, and never repeats a document.
type writer struct {
	topics  [][]string
	random  *rand.Rand
	written map[string]bool
}

func newWriter(topics [][]string) *writer {
	return &writer{topics: topics, random: rand.New(rand.NewPCG(1, 2)), written: map[string]bool{}}
}

func (w *writer) documents(n int) (documents []string) {
	for len(documents) < n {
		if document := w.document(); !w.written[document] {
			w.written[document] = true
			documents = append(documents, document)
		}
	}
	return documents
}

func (w *writer) document() string {
	topic := w.topics[w.random.IntN(len(w.topics))]
	// Adding a sentence until the third miss gives an early peak and a long tail.
	n := 1
	for misses := 0; misses < 3 && n < len(topic); {
		if w.random.IntN(100) < 45 {
			n++
		} else {
			misses++
		}
	}
	sentences := make([]string, n)
	for i, pick := range w.random.Perm(len(topic))[:n] {
		sentences[i] = topic[pick]
	}
	return strings.Join(sentences, separatorOf(topic))
}

// separatorOf tells Chinese, code and English apart by a topic's first letter.
func separatorOf(topic []string) string {
	switch first := []rune(topic[0])[0]; {
	case unicode.Is(unicode.Han, first):
		return ""
	case unicode.IsLower(first):
		return "\n"
	}
	return " "
}
