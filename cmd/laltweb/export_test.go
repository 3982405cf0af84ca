package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/export"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/npy"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/tensor"
)

func filesHere(t *testing.T) map[string][]byte {
	t.Helper()
	return filesIn(t, ".")
}

func filesIn(t *testing.T, folder string) map[string][]byte {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], _ = os.ReadFile(filepath.Join(folder, entry.Name()))
	}
	return files
}

// mustExport runs an export that has to succeed.
func mustExport(t *testing.T, args ...string) {
	t.Helper()
	if code, _, stderr := laltweb(t, append([]string{"export"}, args...)...); code != 0 {
		t.Fatalf("export %v: exit %d: %s", args, code, stderr)
	}
}

func TestExportCommand(t *testing.T) {
	a, b, wide := []int64{1, 2}, []int64{0}, []int64{70000, 1, 1}
	before := map[string][]byte{
		"in.bin": lalttest.File(3, a, b, a, wide), "old.bin": lalttest.File(3), "cut.bin": lalttest.File(3, a, b)[:26],
		"w.npy": append(npy.AppendHeader(nil, tensor.Float32, 3, 1), make([]byte, 12)...), "c.toml": []byte("[datasets.other]\npath = 'old.bin'"),
		"keep.txt": []byte("0\n"), "tokenizer.json": []byte(`{"model": {"vocab": {"x": 0, "y": 1, "z": 2}}}`),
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
		"in.bin -o keep.txt --force --keep keep.txt":          {2, "is the input", nil},
		"in.bin -o keep.txt --force --against keep.txt":       {2, "is the input", nil},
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

// appendingWriter adds to a file whenever it is written to.
type appendingWriter struct {
	bytes.Buffer
	growing *os.File
}

func (w *appendingWriter) Write(p []byte) (int, error) {
	if _, err := w.growing.Write([]byte{9, 0}); err != nil {
		return 0, err
	}
	return w.Buffer.Write(p)
}

func TestExportFinishesWhileAShardGrows(t *testing.T) {
	shard := bytes.Repeat([]byte{1, 0, 2, 0}, 1<<20) // more than is read ahead
	inFolder(t, map[string][]byte{"part-0.bin": shard, "part-1.bin": shard})
	growing, err := os.OpenFile("part-1.bin", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer growing.Close()
	out := appendingWriter{growing: growing}
	code := run(t.Context(), strings.Fields("export . -o - --format same --dtype uint16"), &out, t.Output())
	if code != 0 || !bytes.Equal(out.Bytes(), slices.Concat(shard, shard)) {
		t.Errorf("exit %d after %d bytes", code, out.Len())
	}
}

func TestExportFromABucket(t *testing.T) {
	bucket := s3test.New(t, "private")
	shards := map[string][]byte{
		"a_00.bin": lalttest.File(9, []int64{1, 2}, []int64{3}), "a_01.bin": lalttest.File(9, []int64{4, 5, 6}, []int64{7, 8}),
		"a_02.bin": lalttest.File(9, []int64{2, 1}, []int64{3, 3}, []int64{8, 7}, []int64{5, 5}, []int64{6, 4}),
	}
	bucket.Put(shards)
	inFolder(t, shards)
	for _, format := range export.Names() {
		var written [2]map[string][]byte
		for i, source := range []string{bucket.URL, "a_0*.bin"} {
			folder := t.TempDir()
			mustExport(t, source, "-o", filepath.Join(folder, "out"), "--format", format, "--length", "2..", "--shuffle", "1")
			// With many shards, the bucket's samples go through scratch files.
			mustExport(t, source, "-o", filepath.Join(folder, "out"), "--format", format, "--length", "2..", "--shuffle", "1", "--shard-tokens", "2", "--force")
			if format == "arrow" {
				folder = filepath.Join(folder, "out")
			}
			written[i] = filesIn(t, folder)
			delete(written[i], "state.json") // Its fingerprint is of the input's files.
		}
		if diff := cmp.Diff(written[0], written[1]); diff != "" || len(written[0]) == 0 {
			t.Errorf("%s: %s", format, diff)
		}
	}
}
