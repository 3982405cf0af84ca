package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPythonReadsFilteredExports(t *testing.T) {
	python := os.Getenv("LALTWEB_PYTHON")
	if python == "" {
		t.Skip("LALTWEB_PYTHON is not set")
	}
	script, err := filepath.Abs("testdata/export_oracle.py")
	if err != nil {
		t.Fatal(err)
	}
	oracle := func(step string) {
		if output, err := exec.CommandContext(t.Context(), python, script, step).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	inFolder(t, nil)
	oracle("make")
	for _, args := range []string{
		"in.parquet -o out.parquet",
		"in.parquet -o out_folder --format arrow",
		"in.parquet -o shuffled.parquet --shuffle 0 --shard-tokens 5000",
		"in.parquet -o shuffled_folder --shuffle 0 --shard-tokens 5000 --format arrow --memory 1MB",
		"in.arrow -o from_arrow.parquet",
		"in.arrow -o from_arrow",
		"categories.arrow -o from_categories",
		"logical.parquet -o from_logical.parquet --where price=0.5",
		"in.parquet -o out.jsonl",
		"in.jsonl -o lines.jsonl.gz",
		"in.jsonl -o from_lines.parquet",
		"in.parquet -o out_text_document --format megatron",
		"in.parquet -o flat.bin --format headerless --ids-only",
		"in.parquet -o llmc.bin --format llmc --ids-only",
		"in.parquet -o out.ds --format datatrove --out-dtype uint32",
	} {
		mustExport(t, strings.Fields(args+" --length 3..40 --where source=web")...)
	}
	oracle("check")
}
