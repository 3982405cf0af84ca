package encode_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"laltweb/internal/encode"
	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/vocab"
)

var sentences = []string{
	"The King's men weren't singing; they'd left at 10:45, and I'M SURE they'll pay $1,234,567.89.",
	"Über die Brücke fährt ein großer Wagen. Ça coûte 12 €, İstanbul'da öğle yemeği!",
	"Съешь ещё этих мягких булок. ΟΔΟΣ και ὁδός.",
	"今天天气很好，我们去公园散步吧。東京タワーは３３３メートルです。ｶﾀｶﾅ ｶﾞ",
	"오늘은 날씨가 좋습니다. مرحبًا بالعالم، ١٢٣. שלום עולם",
	"नमस्ते दुनिया। ภาษาไทยไม่มีช่องว่าง Tiếng Việt có dấu.",
	"func main() {\n\tfor i := range 10 {\r\n\t\tfmt.Println(a[i]/2) // ok\n    }\n}\n\n",
	"👩‍👩‍👧 🇫🇷 👍🏽 ﬁnal ½ ² ① Ⅷ Ⓐ ǅ ſ ＫING e\u0301 a\u0323\u0307 𠀀 𝐀",
}

var fragments = []string{
	" ", " ", " ", "  ", "   ", "\n", "\n\n", "\r\n", "\t", "\t\t", "\u00a0", "\u3000", "\u2028", "\u0085", "\v", "\x00", "\x1c", "\u200b", "\ufeff", "\ufffd",
	"▁", "'s", "'LL", "'ſ", "...", "/", "_", "##", "0", "12345", "\u0301", "ing", "King", "Ｋing", "aaaaaaaaaaaaaaaaaaaaa",
	"<s>", "</s>", "<unk>", "[UNK]", "<mask>", "<eot>", "<0x41>", "<|endoftext|>", "<|end|>",
}

// randomTexts joins pieces of the sentences, cut anywhere, with what tokenizers treat specially.
func randomTexts(seed uint64, n int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	texts := make([]string, n)
	for i := range texts {
		for range random.IntN(24) {
			if random.IntN(2) == 0 {
				texts[i] += fragments[random.IntN(len(fragments))]
				continue
			}
			sentence := []rune(sentences[random.IntN(len(sentences))])
			start := random.IntN(len(sentence))
			texts[i] += string(sentence[start:min(start+1+random.IntN(12), len(sentence))])
		}
	}
	return texts
}

// manual is real text: the project's page on tokenizers.
func manual(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "docs", "tokenizers.md"))
	if err != nil {
		tb.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

func open(tb testing.TB, spec string) *vocab.Vocabulary {
	tb.Helper()
	store := storage.NewStore()
	tb.Cleanup(store.Close)
	v, err := vocab.NewLibrary().Open(store.Snapshot(tb.Context()), spec)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

func encoderOf(tb testing.TB, spec string) *encode.Encoder {
	tb.Helper()
	e, err := encode.For(open(tb, spec))
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

// fromFiles opens the tokenizer in a folder of files.
func fromFiles(tb testing.TB, files map[string]string) (*encode.Encoder, error) {
	content := map[string][]byte{}
	for name, text := range files {
		content[name] = []byte(text)
	}
	v, note := vocab.NewLibrary().Find(storagetest.Memory(tb, content), "", 0)
	if v == nil {
		return nil, notOpened(note)
	}
	return encode.For(v)
}

type notOpened string

func (note notOpened) Error() string { return "it does not open: " + string(note) }

func mustEncode(tb testing.TB, e *encode.Encoder, text string) []int64 {
	tb.Helper()
	ids, err := e.Append(nil, text)
	if err != nil {
		tb.Fatal(err)
	}
	return ids
}
