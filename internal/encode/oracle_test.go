package encode_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"laltweb/internal/encode"
	"laltweb/internal/encode/encodetest"
	"laltweb/internal/pythontest"
	"laltweb/internal/storage/storagetest"
)

// compareWithLibraries has testdata/oracle.py encode the texts, with the given tokenizers or else with ones that it trains.
func compareWithLibraries(t *testing.T, texts []string, tokenizers ...string) {
	python, dir := pythontest.Path(t), t.TempDir()
	if testing.Short() {
		t.Skip("the oracle takes some seconds")
	}
	encoded, _ := json.Marshal(texts)
	training := encodetest.Prose + manual(t) + strings.Repeat(strings.Join(sentences, "\n")+"\n", 3)
	storagetest.Write(t, dir, map[string][]byte{"texts.json": encoded, "train.txt": []byte(training)})
	if err := os.CopyFS(dir, assets.Assets); err != nil {
		t.Fatal(err)
	}
	oracle := exec.CommandContext(t.Context(), python, append([]string{filepath.Join("testdata", "oracle.py"), dir}, tokenizers...)...)
	oracle.Env, oracle.Stderr = append(os.Environ(), "TOKENIZERS_PARALLELISM=false"), t.Output()
	out, err := oracle.Output()
	var results map[string][][]int64
	if err != nil || json.NewDecoder(bytes.NewReader(out)).Decode(&results) != nil || len(results) == 0 {
		t.Fatalf("the oracle failed: %v\n%.200s", err, out)
	}
	for spec, wanted := range results {
		t.Run(strings.TrimPrefix(spec, dir), func(t *testing.T) {
			e := encoderOf(t, spec)
			for i, text := range texts {
				if got := mustEncode(t, e, text); !slices.Equal(got, wanted[i]) {
					t.Fatalf("%+.300q:\n%s", text, difference(e, got, wanted[i]))
				}
			}
			if fit := e.Fit(mustEncode(t, e, encodetest.Prose)); fit.Share() < 0.99 && !isLossy(spec) {
				t.Errorf("of its own tokens, it keeps %+v", fit)
			}
		})
	}
}

// isLossy reports whether a trained tokenizer has a pipeline that decoding cannot undo.
func isLossy(spec string) bool {
	return slices.Contains([]string{"prefixed.json"}, filepath.Base(spec))
}

func difference(e *encode.Encoder, got, want []int64) string {
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	spell := func(ids []int64) (text string) {
		for _, id := range ids[max(0, at-2):min(at+6, len(ids))] {
			text += e.Vocabulary().Piece(id) + "|"
		}
		return text
	}
	encoded, _ := json.Marshal(map[string]any{"at": at, "got": spell(got), "want": spell(want)})
	return string(encoded)
}

func TestTrainedTokenizersGiveTheirLibrariesIDs(t *testing.T) {
	compareWithLibraries(t, slices.Concat(sentences, fragments, randomTexts(1, 400), []string{manual(t)}))
}

func TestRealTokenizersGiveTheirLibrariesIDs(t *testing.T) {
	var paths []string
	for _, pattern := range []string{"tokenizers/*.json", "lalt/tokenizer/*.model", "../cases/tuning/tokenizers/*/tokenizer.json"} {
		found, _ := filepath.Glob(storagetest.Corpus(t, pattern))
		paths = append(paths, found...)
	}
	chat := "<|im_start|>user\nHi <|im_end|> <s>[INST] a [/INST]</s><|user|>\n b<|end|>\n<start_of_turn>model\n\n<think>"
	compareWithLibraries(t, slices.Concat(sentences, randomTexts(2, 400), []string{manual(t), chat}), paths...)
}
