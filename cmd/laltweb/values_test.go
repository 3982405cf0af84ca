package main

import (
	"os"
	"strings"
	"testing"

	"laltweb/internal/format/lalt/lalttest"
)

func TestValuesAsPeopleTypeThem(t *testing.T) {
	inFolder(t, map[string][]byte{
		"a.bin": lalttest.File(300, []int64{7}), "home/tok.vocab": []byte("<unk>\t0\r\na\t-1\r\n"),
		"home/c.toml": []byte("\uFEFF[datasets.a]\r\nvocab_size = 77\r\n"),
	})
	t.Setenv("HOME", "home")
	t.Setenv("USERPROFILE", "home")
	for _, name := range []string{"BOS", "MEMORY", "STRIP_PADDING", "LOG_LEVEL", "JSON"} {
		t.Setenv("LALTWEB_"+name, "")
	}
	for line, want := range map[string]string{
		"info a.bin --tokenizer=~/tok.vocab":             "tok.vocab",
		"info a.bin --tokenizer=BYTES":                   "tokenizer  bytes",
		"info a.bin --config=~/c.toml":                   "vocabulary 77",
		"info a.bin --vocab-size=0512":                   "vocabulary 512",
		"info a.bin --log-level=DEBUG --log-format=JSON": "ready",
		"info a.bin --cache-dir=~/cache":                 "ready",
		"export a.bin --output=~/a.jsonl":                "home/a.jsonl",
	} {
		if code, out, errOut := laltweb(t, strings.Fields(line)...); code != 0 || !strings.Contains(out, want) {
			t.Errorf("%s exits with %d and lacks %q:\n%s%s", line, code, want, out, errOut)
		}
	}
	if _, err := os.Stat("home/cache"); err != nil {
		t.Error(err)
	}
	if code, _, errOut := laltweb(t, "info", "a="); code != exitUsage || !strings.Contains(errOut, "PATH is empty") {
		t.Errorf("an empty path exits with %d: %s", code, errOut)
	}
}

func TestAnEmptyAddressStaysOnLoopback(t *testing.T) {
	if got := (addressFlag{}).address(); !strings.HasPrefix(got, "127.0.0.1:") {
		t.Errorf("the address is %q", got)
	}
}
