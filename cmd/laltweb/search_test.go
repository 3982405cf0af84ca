package main

import (
	"strings"
	"testing"

	"laltweb/internal/format/lalt/lalttest"
)

// textFile returns a LALT file with a sample for each text, as the bytes tokenizer has it.
func textFile(texts ...string) []byte {
	samples := make([][]int64, len(texts))
	for i, text := range texts {
		for _, b := range []byte(text) {
			samples[i] = append(samples[i], int64(b))
		}
	}
	return lalttest.File(256, samples...)
}

func TestSearchCommand(t *testing.T) {
	inFolder(t, map[string][]byte{"data/a.bin": textFile("one\ntwo\x1b", "Write to jo@example.org"), "data/b.bin": textFile(strings.Repeat("x", 2*hitsAtOnce+1))})
	for _, test := range []struct {
		args string
		code int
		want string
	}{
		{"data/a.bin two", 0, "0:4:one\\ntwo\\x1b\n"},
		{"data/a.bin -iE ^[ow] --context=1", 0, "0:0:on\n1:0:Wr\n"},
		{"data/a.bin --pattern email --context=0", 0, "1:9:jo@example.org\n"},
		{"data/a.bin o -m1 --context=0 --json", 0, `{"name":"a","count":5,"n_samples":2,"hits":[{"index":0,"start":0,"end":1,"before":"","match":"o","after":""}]}` + "\n"},
		{"data --ids 120 -c", 0, "a:1\nb:4001\n"},
		{"data/a.bin three", exitFailure, ""},
		{"data/a.bin -E a(", exitUsage, ""},
	} {
		if code, stdout, stderr := laltweb(t, strings.Fields("search --tokenizer=bytes "+test.args)...); code != test.code || stdout != test.want {
			t.Errorf("%s: got %d, %q and %q", test.args, code, stdout, stderr)
		}
	}
	if _, stdout, _ := laltweb(t, "search", "data/b.bin", "--ids", "120", "--context=1"); strings.Count(stdout, "\n") != 4001 || !strings.HasSuffix(stdout, "0:4000:120 120\n") {
		t.Errorf("got %d lines", strings.Count(stdout, "\n"))
	}
}
