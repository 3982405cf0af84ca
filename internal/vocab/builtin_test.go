package vocab

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"laltweb/internal/storage/storagetest"
)

// digest hashes a line for each token: its id, a space and its bytes in hex.
func digest(v *Vocabulary) string {
	hash := sha256.New()
	for id := range int64(v.Size()) {
		if v.Kind(id) != Unused {
			fmt.Fprintf(hash, "%d %x\n", id, v.Bytes(id))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// The figures are tiktoken's n_vocab, eot_token and decode_single_token_bytes.
func TestBuiltinsMatchTiktoken(t *testing.T) {
	for _, c := range []struct{ name, asset, want string }{
		{"gpt2", "r50k_base.tiktoken", "50257 50256 50256 -1 c0cbb77810dc181e"},
		{"p50k_base", "p50k_base.tiktoken", "50281 50256 50256 -1 cf1c2c321cb471a0"},
		{"cl100k_base", "cl100k_base.tiktoken", "100277 100257 100257 -1 f44fa461343d3640"},
		{"o200k_base", "o200k_base.tiktoken", "200019 199999 199999 -1 c7bd9c24c04fe5e0"},
	} {
		copied, err := assets.Assets.ReadFile(c.asset)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range []*Vocabulary{mustOpen(t, c.name), mustLoad(t, string(copied))} {
			if got := fmt.Sprintf("%d %d %d %d %s", v.Size(), v.BOS, v.EOS, v.Pad, digest(v)); got != c.want {
				t.Errorf("%s as %s: got %s, want %s", c.name, v.Name, got, c.want)
			}
		}
	}
}

func TestBytes(t *testing.T) {
	v := mustOpen(t, "bytes")
	if text := v.AppendText(nil, []int64{' ', 0xC3, 0xA9, 0xFF}, true); string(text) != " é\uFFFD" || v.Size() != 256 || v.EOS != None {
		t.Errorf("got %q from %d tokens with EOS %d", text, v.Size(), v.EOS)
	}
}

func TestOnlyKnownRankFilesGainSpecialTokens(t *testing.T) {
	for _, size := range []int{50256, 128000} {
		if v := mustLoad(t, ranksOfSize("", size)); v.Size() != size || v.EOS != None {
			t.Errorf("%d ranks have the size %d and EOS %d", size, v.Size(), v.EOS)
		}
	}
	llama3 := strings.Replace(ranksOfSize("", 128000), "OTkwNg== 9906\n", "SGVsbG8= 9906\n", 1)
	v := files{"tokenizer.model": llama3}.mustLoad(t, "tokenizer.model")
	if v.Size() != 128256 || v.BOS != 128000 || v.EOS != 128001 || v.Piece(128009) != "<|eot_id|>" {
		t.Errorf("Llama 3 has the size %d, BOS %d, EOS %d and %q", v.Size(), v.BOS, v.EOS, v.Piece(128009))
	}
}

func TestWellKnownRankFilesGainTheirSpecialTokens(t *testing.T) {
	o200k, err := assets.Assets.ReadFile("o200k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, file, special string
		id, eos, size       int64
	}{
		{"tokenizer.model", ranksOfSize("", 200000), "<|patch|>", 200092, 200001, 202048},
		{"qwen.tiktoken", ranksOfSize("", 151643), "<|im_end|>", 151645, 151643, 151851},
		{"o200k_harmony.tiktoken", string(o200k), "<|call|>", 200012, 199999, 201088},
	} {
		if v := (files{c.name: c.file}).mustLoad(t, c.name); v.AddedID(c.special) != c.id || v.EOS != c.eos || int64(v.Size()) != c.size {
			t.Errorf("%s has %s at %d, EOS %d and the size %d", c.name, c.special, v.AddedID(c.special), v.EOS, v.Size())
		}
	}
}

func TestRealFilesOfOneTokenizerAgree(t *testing.T) {
	corpus := func(name string) *Vocabulary { return mustOpen(t, storagetest.Corpus(t, name)) }
	chinese, gpt2 := corpus("lalt/tokenizer/chinese_bpe_v2.model"), mustOpen(t, "gpt2")
	for name, want := range map[string]*Vocabulary{
		"tokenizers/gpt2.json":                gpt2,
		"llmc/tokenizer/gpt2_tokenizer_b.bin": gpt2,
		"lalt/tokenizer/chinese_bpe_v2.vocab": chinese,
	} {
		if got := corpus(name); describe(got) != describe(want) || !got.SameTokens(want) {
			t.Errorf("%s differs from %s", name, want.Name)
		}
	}
	if chinese.SameTokens(gpt2) {
		t.Error("two different tokenizers have the same tokens")
	}
	if got := corpus("lalt/tokenizer/chinese_bpe.model").Normalize("：ﬁ"); got != ":fi" {
		t.Errorf("normalized to %q", got)
	}
}

func BenchmarkOpenBuiltin(b *testing.B) {
	for _, name := range builtinNames() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustOpen(b, name)
			}
		})
	}
}

func BenchmarkOpenFile(b *testing.B) {
	for _, name := range []string{"tokenizers/gpt2.json", "lalt/tokenizer/chinese_bpe.model"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustOpen(b, storagetest.Corpus(b, name))
			}
		})
	}
}
