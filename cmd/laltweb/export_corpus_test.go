package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/discover"
	"laltweb/internal/export"
	"laltweb/internal/storage/storagetest"
)

func TestUnfilteredExportHasTheSameBytes(t *testing.T) {
	for _, path := range []string{
		"lalt/data/dialogue_bpe.bin",
		"megatron/bigscience/meg-gpt2-openwebtext_text_document.bin",
		"megatron/gen_core/shakespeare_modes.bin",
		"megatron/gen_core/shakespeare_text_sentence.bin",
		"megatron/gen_neox/chat_text_document.bin",
		"megatron/gen_neox/tnt_text_document.bin",
		"llmc/gen_gpt2/tiny_shakespeare_train.bin",
		"llmc/gen_u32/u32_val.bin",
		"nanogpt/gen_gpt2/val.bin",
		"nanogpt/shakespeare_char/val.bin",
		"datatrove/u16_loss/00000_unshuffled.ds",
		"datatrove/merged/002_merged.ds",
		"datatrove/u32/00000_00000_doc_shuffled.ds",
		"../cases/tuning/chat/trl-phi3.jsonl",
	} {
		t.Run(path, func(t *testing.T) {
			source := storagetest.Corpus(t, path)
			inFolder(t, nil)
			mustExport(t, source, "-o", filepath.Base(source))
			written := filesHere(t)
			for _, file := range opened(t, source)[0].Shards[0].Files {
				if want, err := os.ReadFile(file.Path()); err != nil || !bytes.Equal(written[file.Name()], want) {
					t.Errorf("%s has %d bytes, which differ from the source's %d (%v)", file.Name(), len(written[file.Name()]), len(want), err)
				}
				delete(written, file.Name())
			}
			for name := range written {
				t.Errorf("the source has no %s", name)
			}
		})
	}
}

// opened returns the datasets of a path.
func opened(t *testing.T, path string) (datasets []*dataset.Dataset) {
	t.Helper()
	c, err := catalog.Open(t.Context(), catalog.Options{Sources: []discover.Source{discover.ParseSource(path)}, Only: discover.Datasets})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	for _, entry := range c.Entries() {
		d, err := entry.Wait(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		datasets = append(datasets, d)
	}
	return datasets
}

// contentOf returns the ids, the labels and the examples' bounds of all samples, each joined.
func contentOf(t *testing.T, datasets []*dataset.Dataset) (content [3][]int64) {
	t.Helper()
	for _, d := range datasets {
		for _, s := range datasettest.Read(t, d) {
			content[0], content[1] = append(content[0], s.Tokens...), append(content[1], s.Labels...)
			for _, example := range s.Examples() {
				content[2] = append(content[2], example.Start, example.End)
			}
		}
	}
	return content
}

func corpusPaths(t *testing.T) (paths []string) {
	t.Helper()
	var data struct{ Datasets []struct{ Path string } }
	var tuning []struct{ Path string }
	for path, into := range map[string]any{"expected.json": &data, "../cases/tuning/expected.json": &tuning} {
		text, _ := os.ReadFile(storagetest.Corpus(t, path))
		if err := json.Unmarshal(text, into); err != nil {
			t.Fatal(path, ": ", err)
		}
	}
	for _, d := range data.Datasets {
		paths = append(paths, d.Path)
	}
	for _, d := range tuning {
		paths = append(paths, "../cases/tuning/"+d.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestEveryExportOpensAgainOrIsRefused(t *testing.T) {
	for _, path := range corpusPaths(t) {
		t.Run(path, func(t *testing.T) {
			source := storagetest.Corpus(t, path)
			inFolder(t, nil)
			datasets := opened(t, source)
			want := contentOf(t, datasets)
			for _, format := range export.Names() {
				if format == export.Same || format == "lalt16" {
					continue
				}
				storagetest.Write(t, format, map[string][]byte{".keep": nil})
				name := format + map[bool]string{true: "/out.jsonl", false: "/out.bin"}[format == "jsonl"]
				if code, _, stderr := laltweb(t, "export", source, "-o", name, "--format", format, "--vocab-size", "150000"); code != 0 {
					holdsAll := slices.Contains([]string{"jsonl", "parquet", "arrow"}, format)
					if len(want[0]) > 0 && (holdsAll || !strings.Contains(stderr, "--ids-only")) {
						t.Errorf("%s: %s", format, stderr)
					}
					continue
				}
				got := contentOf(t, opened(t, strings.Replace(name, "datatrove/out.bin", "datatrove/out.ds", 1)))
				if format == "headerless" || format == "llmc" {
					got[2] = want[2] // They have no index.
				}
				for i, what := range []string{"ids", "labels", "examples"} {
					if !slices.Equal(got[i], want[i]) {
						t.Errorf("%s: the %s differ: %d values for %d", format, what, len(got[i]), len(want[i]))
					}
				}
			}
		})
	}
}
