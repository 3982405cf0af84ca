package vocab

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"laltweb/internal/storage/storagetest"
)

func TestFind(t *testing.T) {
	of60, of70, other60 := ranksOfSize("a", 60), ranksOfSize("a", 70), ranksOfSize("b", 60)
	sidecars := files{"data/a.model": goodModel}
	for i := range 100 {
		sidecars[fmt.Sprintf("data/shard_%d.json", i)] = "{}"
	}
	for _, c := range []struct {
		name       string
		files      files
		hint       string
		headerSize int64
		// want is the tokenizer's name, and note a part of the explanation.
		want, note string
	}{
		{"nothing nearby", files{"data/config.json": `{"vocab_size":6}`}, "org/model", 0, "", ""},
		{"a built-in hint", files{"data/a.tiktoken": of60}, "openai-community/gpt2", 0, "gpt2", "the format names"},
		{"a hint beside the data", files{"data/a.tiktoken": of60, "data/b.tiktoken": of70}, `C:\runs\b.tiktoken`, 0, "b.tiktoken", "the format names"},
		{"a hint elsewhere", files{"other/a.tiktoken": of60}, "../other/a.tiktoken", 0, "", ""},
		{"the size fits", files{"data/a.tiktoken": of60, "tokenizer/b.tiktoken": of70}, "", 70, "b.tiktoken", "with 70 entries"},
		{"the size is rounded", files{"data/a.tiktoken": of60, "data/b.tiktoken": of70}, "", 64, "a.tiktoken", "60 entries for the header's 64"},
		{"two fit", files{"data/a.tiktoken": of60, "tokenizer/b.tiktoken": of70}, "", 128, "", "several nearby fit"},
		{"none fits", files{"data/a.tiktoken": of60}, "", 61, "", "a.tiktoken has 60"},
		{"a copy", files{"data/a.tiktoken": of60, "tokenizer/a.tiktoken": of60}, "", 60, "a.tiktoken", "the only one"},
		{"a namesake", files{"data/a.tiktoken": of60, "tokenizer/a.tiktoken": other60}, "", 60, "", "several nearby fit"},
		{"no header", files{"data/META.PKL": goodPickle, "tokenizer/a.tiktoken": of60}, "", 0, "META.PKL", "in the data's folder"},
		{"no header, none beside it", files{"tokenizer/a.tiktoken": of60}, "", 0, "", ""},
		{"no header, two beside it", files{"data/a.tiktoken": of60, "data/b.json": goodJSON}, "", 0, "", "holds several (b.json, a.tiktoken)"},
		{"one stem", files{"data/a.vocab": goodList, "data/a.model": goodModel}, "", 0, "a.model", "the only one"},
		{
			"a Hugging Face folder",
			files{"data/tokenizer.json": goodJSON, "data/vocab.json": goodMap, "data/x.model": goodModel, "data/" + configName: "{}"},
			"", 0, "tokenizer.json", "the only one",
		},
		{"a failed download", files{"data/a.model": lfsPointer}, "", 0, "", "a.model: it is a Git LFS pointer"},
		{"a hidden file", files{"data/._a.model": "", "data/a.model": goodModel}, "", 0, "a.model", "the only one"},
		{"Mistral's versions", files{"data/tokenizer.model.v7": goodModel, "data/tokenizer.model.v3": goodModel}, "", 0, "tokenizer.model.v3", "the only one"},
		{"tekken", files{"data/tekken.json": goodTekken}, "", 0, "tekken.json", "the only one"},
		{"BERT's list", files{"data/vocab.txt": goodWords}, "", 0, "vocab.txt", "the only one"},
		{"a list of words", files{"data/vocab.txt": "the\nof\n"}, "", 0, "", ""},
		{"many sidecars", sidecars, "", 0, "a.model", "the only one"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.files["data/train.bin"] = "\x01\x00"
			v, note := NewLibrary().Find(c.files.folder(t).Sub("data"), c.hint, c.headerSize)
			var got string
			if v != nil {
				got = v.Name
			}
			if got != c.want || !strings.Contains(note, c.note) || c.note == "" && note != "" {
				t.Errorf("found %q with the note %q, want %q and %q", got, note, c.want, c.note)
			}
		})
	}
}

func TestFits(t *testing.T) {
	for header, want := range map[int64]bool{32001: true, 32064: true, 32128: true, 32000: false, 32002: false, 32192: false, 32256: false} {
		if Fits(header, 32001) != want {
			t.Errorf("a header of %d for 32001 tokens: want %t", header, want)
		}
	}
}

func TestOpen(t *testing.T) {
	dir := t.TempDir()
	storagetest.Write(t, dir, files{
		"one/tokenizer.json": goodJSON, "one/" + configName: "{}",
		"two/a.model": goodModel, "two/b.tiktoken": goodRanks, "none/notes.txt": "",
	}.bytes())
	for _, spec := range []string{"one", "one/tokenizer.json", "one/" + configName} {
		if v := mustOpen(t, filepath.Join(dir, spec)); v.Name != "tokenizer.json" || len(v.Paths) != 2 {
			t.Errorf("%s opens %s from %v", spec, v.Name, v.Paths)
		}
	}
	for spec, want := range map[string]string{
		"two": "several tokenizers (a.model, b.tiktoken)", "none": "no tokenizer file", "org/model": "nothing is downloaded",
	} {
		_, err := open(t, NewLibrary(), filepath.Join(dir, spec))
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), dir) {
			t.Errorf("%v gives away the path", err)
		}
	}
}

func TestLibraryRemembersUntilAFileChanges(t *testing.T) {
	dir, l := t.TempDir(), NewLibrary()
	openAfterWriting := func(changed files) *Vocabulary {
		storagetest.Write(t, dir, changed.bytes())
		v, err := open(t, l, dir)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	last := openAfterWriting(files{"tokenizer.json": goodJSON})
	if openAfterWriting(nil) != last {
		t.Error("an unchanged file was read again")
	}
	for _, change := range []files{{configName: "{}"}, {configName: `{"bos_token":null}`}, {"tokenizer.json": goodJSON + "\n"}} {
		v := openAfterWriting(change)
		if v.Identity() == last.Identity() {
			t.Errorf("%v left the identity as it was", change)
		}
		last = v
	}
}

func TestIsTokenizerFile(t *testing.T) {
	for want, all := range map[bool]files{
		true: {
			"a": goodModel, "b": goodList, "c": goodJSON, "d": goodRanks, "e.bin": goodLLMC, "f": goodPickle,
			"encoder.json": goodMap, "merges.txt": "", configName: "{}",
		},
		false: {
			"counts.json": `{"train":5}`, "state.json": `{"_data_files":[]}`, "empty.bin": "", "weights.pkl": "\x80\x04}.",
			"scores.bin": "<\x00\t5\n\x01\x07\x02", "book.bin": "Part 1\nIt was late.\n",
		},
	} {
		for name := range all {
			head, err := all.folder(t).File(name).Head(headSize)
			if err != nil {
				t.Fatal(err)
			}
			if IsTokenizerFile(name, head) != want {
				t.Errorf("%s: want %t", name, want)
			}
		}
	}
}

// A shard that passed for a tokenizer would be left out of its dataset without a word.
func TestTokensAreNotTakenForATokenizer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var tokens []byte
	for range 100_000 {
		tokens = binary.LittleEndian.AppendUint16(tokens, uint16(random.IntN(1<<14)))
	}
	for at := 0; at+headSize <= len(tokens); at += 2 {
		if head := tokens[at : at+headSize]; parserFor(head) != nil && !isJSONObject(head) {
			t.Fatalf("%q passes for a tokenizer", head[:64])
		}
	}
}
