package main

import (
	"bytes"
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
		"data/train/web.bin":          textFile("Nothing here.", "Riddle: "+sphinx, proofs),
		"data/test/web.bin":           textFile(strings.ToLower(proofs)),
		"quiz.csv":                    []byte("question;answer\r\nWhy?;So\r\n" + sphinx + ";A man\r\n"),
		"camel/trainData.bin":         textFile(proofs),
		"camel/testData.bin":          textFile(proofs),
		"hive/split=train/part-0.bin": textFile(proofs),
		"hive/split=test/part-0.bin":  textFile(proofs),
		"quiz/other.bin":              textFile("A folder that has the benchmark's name."),
		"suite/a.txt":                 []byte(sphinx),
		"suite/LICENSE.txt":           []byte(proofs),
		"suite/b.txt.xz":              []byte("packed"),
		"short.txt":                   []byte("Why?"),
		"empty.jsonl":                 nil,
		"laltweb.toml":                []byte("[datasets.web]\npath = 'data/train'\nagainst = 'quiz.csv'\nagainst-field = ['question']\n"),
	})
	for _, test := range []struct {
		args string
		code int
		want string
	}{
		{"data", 0, "leaked_sample: 1 sample holds 1 of the 1 items of test.web (0), first sample 2 at position 0."},
		{"data --against quiz.csv --strict", exitFailure, "2 samples hold 1 of the 2 items of quiz (1) and 1 of the 1 items of test.web (0), first sample 1 at position 8."},
		{"data", 0, "Export with --not-leaking"},
		{"camel", 0, "1 of the 1 items of testData"},
		{"hive", 0, "the folders split=train and split=test are one dataset"},
		{"data/train --against suite", 0, "1 sample holds 1 of the 1 items of suite"},
		{"data/test --against suite", 0, "suite was read without b.txt.xz"},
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

func TestAnExportTellsWhatItsFiltersDidNotSee(t *testing.T) {
	whole := textFile(proofs, sphinx)
	inFolder(t, map[string][]byte{
		"train.bin": whole, "cut.bin": whole[:len(whole)-8], "quiz.txt": []byte("Why?\n" + proofs), "stream.bin": bytes.Repeat([]byte{'a', 0}, 5000),
	})
	for args, want := range map[string]string{
		"--against quiz.txt --exclude leaked_sample": "1 item of quiz could not be looked for",
		"--against quiz.txt --not-leaking quiz":      "1 item of quiz could not be looked for",
		"--not-leaking cut.bin":                      "only its intact samples were read",
		"--not-in stream.bin --dtype uint16":         "windows cut from a stream",
	} {
		if code, stdout, stderr := laltweb(t, strings.Fields("export --tokenizer=bytes train.bin --dry-run "+args)...); code != 0 || !strings.Contains(stdout, want) {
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
