package main

import (
	"os"
	"strings"
	"testing"
)

const (
	sphinx = "What walks on four legs in the morning and three at night?"
	proofs = "Prove that there are infinitely many primes of the form 4k+3."
)

func TestCheckFindsLeaks(t *testing.T) {
	inFolder(t, map[string][]byte{
		"data/train/web.bin": textFile("Nothing here.", "Riddle: "+sphinx, proofs),
		"data/test/web.bin":  textFile(strings.ToLower(proofs)),
		"quiz.csv":           []byte("question;answer\r\nWhy?;So\r\n" + sphinx + ";A man\r\n"),
		"short.txt":          []byte("Why?"),
		"empty.jsonl":        nil,
		"laltweb.toml":       []byte("[datasets.web]\npath = 'data/train'\nagainst = 'quiz.csv'\nagainst-field = ['question']\n"),
	})
	for _, test := range []struct {
		args string
		code int
		want string
	}{
		{"data", 0, "leaked_sample: 1 sample holds 1 of the 1 items of test.web (0), first sample 2 at position 0."},
		{"data --against quiz.csv --strict", exitFailure, "2 samples hold 1 of the 2 items of quiz (1) and 1 of the 1 items of test.web (0), first sample 1 at position 8."},
		{"--config laltweb.toml", 0, "1 sample holds 1 of the 2 items of quiz (1)"},
		{"data/test --against quiz.csv", 0, "1 item of quiz could not be looked for"},
		{"data/train --against short.txt", 0, "leaked_sample: no item of short has 8 distinctive words"},
		{"data/train --against empty.jsonl", exitFailure, "holds no text"},
		{"data/train --against quiz.csv --against-field question,anwser", exitFailure, `no item has text in ["anwser"]`},
		{"data/train --against missing.csv", exitUsage, "missing.csv"},
	} {
		if code, stdout, stderr := laltweb(t, strings.Fields("check --tokenizer=bytes "+test.args)...); code != test.code || !strings.Contains(stdout+stderr, test.want) {
			t.Errorf("%s: got %d:\n%s%s", test.args, code, stdout, stderr)
		}
	}
	for args, want := range map[string]int{"--against quiz.csv --exclude leaked_sample": 2, "--not-leaking data/test": 2, "--against quiz.csv --leaking quiz": 1} {
		if code, stdout, stderr := laltweb(t, strings.Fields("export --tokenizer=bytes data/train -o - "+args)...); code != 0 || strings.Count(stdout, "\n") != want {
			t.Errorf("%s: got %d:\n%s%s", args, code, stdout, stderr)
		}
	}
}

func TestIndexSharesTheSketches(t *testing.T) {
	inFolder(t, map[string][]byte{"data/web_000.bin": textFile(sphinx, proofs), "data/web_001.bin": textFile(sphinx + "!")})
	entries := func() int {
		names, _ := os.ReadDir(os.Getenv("LALTWEB_CACHE_DIR"))
		return len(names)
	}
	for _, part := range []string{"0/2", "1/2"} {
		if code, _, stderr := laltweb(t, "index", "data", "--part", part, "--similarity", "0.8"); code != 0 {
			t.Fatal(stderr)
		}
	}
	before := entries()
	_, stdout, stderr := laltweb(t, "export", "data", "--dedup", "--similarity", "0.9", "-o", "-")
	if strings.Count(stdout, "\n") != 2 || entries() != before {
		t.Errorf("the cache went from %d to %d entries, for:\n%s%s", before, entries(), stdout, stderr)
	}
}
