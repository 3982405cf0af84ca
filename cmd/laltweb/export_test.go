package main

import (
	"context"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/npy"
	"laltweb/internal/tensor"
)

func filesHere(t *testing.T) map[string][]byte {
	t.Helper()
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], _ = os.ReadFile(entry.Name())
	}
	return files
}

func TestExportCommand(t *testing.T) {
	a, b, wide := []int64{1, 2}, []int64{0}, []int64{70000, 1, 1}
	before := map[string][]byte{
		"in.bin": lalttest.File(3, a, b, a, wide), "old.bin": lalttest.File(3), "cut.bin": lalttest.File(3, a, b)[:26],
		"w.npy": append(npy.AppendHeader(nil, tensor.Float32, 3, 1), make([]byte, 12)...), "c.toml": []byte("[datasets.other]\npath = 'old.bin'"),
		"tokenizer.json": []byte(`{"model": {"vocab": {"x": 0, "y": 1, "z": 2}}}`),
	}
	const line = `{"index":1,"length":1,"start":0,"truncated":false,"tokens":[0],"text":"x"}` + "\n"
	for args, want := range map[string]struct {
		code    int
		phrase  string
		written []byte
	}{
		"in.bin -o out.BIN --dedup":                           {0, "Wrote 3 of 4 samples", lalttest.File(3, a, b, wide)},
		"in.bin -o out.lalt16 --exclude id_out_of_range":      {0, "as lalt16", lalttest.File16(3, a, b, a)},
		"in.bin -o out.jsonl --length ..1 --include text":     {0, "as jsonl", []byte(line)},
		"in.bin -o - --length 1 --include text":               {0, line, nil},
		"in.bin -o old.bin --force --length 3":                {0, "1 of 4", lalttest.File(3, wide)},
		"cut.bin -o out.bin":                                  {0, "partial, because the input is damaged", lalttest.File(3, a)},
		"in.bin -o out --length 2":                            {0, "length=2 removed 2 samples and 4 tokens", lalttest.File(3, a, a)},
		"in.bin -o out.bin --length 2 --dry-run":              {0, "Would keep 2 of 4 samples and 4 of 8 tokens", nil},
		"in.bin --length 9 --dry-run":                         {0, "would be refused", nil},
		"in.bin -o out.bin --length 9":                        {1, "keep no sample", nil},
		"in.bin -o out.bin --length 1 --format headerless":    {0, "in uint16", []byte{0, 0}},
		"in.bin -o out.bin --format llmc":                     {1, "--out-dtype uint32", nil},
		"in.bin -o out.bin --format llmc --out-dtype int8":    {2, "uint16 or uint32", nil},
		"in.bin -o out.bin --format csv":                      {2, "megatron", nil},
		"in.bin -o out.bin --shard-tokens 0":                  {2, "1 or more", nil},
		"in.bin -o in --format megatron --force":              {2, "is the input", nil},
		"in.bin -o out/":                                      {2, "is a folder", nil},
		"in.bin":                                              {2, "--output", nil},
		"in.bin -o old.bin":                                   {2, "--force", nil},
		"in.bin -o ./in.bin --force":                          {2, "is the input", nil},
		"in.bin -o tokenizer.json --format jsonl --force":     {2, "is the input", nil},
		"in.bin -o w.npy --model w.npy --format lalt --force": {2, "is the input", nil},
		"in.bin -o out.bin --config c.toml --length 1":        {0, "1 of 4", lalttest.File(3, b)},
		"in.bin -o out.jsonl.gz":                              {2, "--format", nil},
		"in.bin -o out.bin --exclude typo":                    {2, "empty_sample", nil},
		"in.bin -o old.bin --force --format lalt16 --dedup":   {1, "the id 70000", nil},
		". -o out.bin":                                        {2, "3 datasets", nil},
	} {
		t.Run(args, func(t *testing.T) {
			inFolder(t, before)
			words, after := strings.Fields(args), maps.Clone(before)
			if want.written != nil {
				after[words[2]] = want.written
			}
			code, stdout, stderr := laltweb(t, append([]string{"export"}, words...)...)
			if code != want.code || !strings.Contains(stdout+stderr, want.phrase) {
				t.Errorf("exit %d, want %d with %q:\n%s%s", code, want.code, want.phrase, stdout, stderr)
			}
			if diff := cmp.Diff(after, filesHere(t)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestInterruptedExportLeavesNothing(t *testing.T) {
	inFolder(t, twoSamples)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if code := run(ctx, []string{"export", "two.bin", "-o", "out.bin"}, io.Discard, io.Discard); code == 0 || len(filesHere(t)) != 1 {
		t.Errorf("exit %d, leaving %v", code, filesHere(t))
	}
}
