package vocab

import (
	"slices"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// builtinNames open with no file. In "bytes", each id is the byte of that value.
var builtinNames = []string{"gpt2", "cl100k_base", "o200k_base", "bytes"}

// An encoding is one of OpenAI's: an embedded rank file and its special tokens.
type encoding struct {
	name, asset string
	// ranks and ranksHash tell a user's copy of the rank file.
	ranks     int
	ranksHash uint64
	specials  []special
}

var encodings = []encoding{
	{"gpt2", "r50k_base.tiktoken", 50256, 0x94228a781fc58862, []special{{50256, "<|endoftext|>"}}},
	{"cl100k_base", "cl100k_base.tiktoken", 100256, 0xd22ac95e30426420, []special{
		{100257, "<|endoftext|>"},
		{100258, "<|fim_prefix|>"},
		{100259, "<|fim_middle|>"},
		{100260, "<|fim_suffix|>"},
		{100276, "<|endofprompt|>"},
	}},
	{"o200k_base", "o200k_base.tiktoken", 199998, 0x42df77718e1d6577, []special{{199999, "<|endoftext|>"}, {200018, "<|endofprompt|>"}}},
}

func loadBuiltin(name string) (*Vocabulary, error) {
	b := newBuilder()
	i := slices.IndexFunc(encodings, func(e encoding) bool { return e.name == name })
	if i < 0 {
		for value := range 256 {
			b.add(int64(value), []byte{byte(value)}, Text)
		}
		return b.finish(name, name)
	}
	data, err := assets.Assets.ReadFile(encodings[i].asset)
	if err != nil {
		return nil, err
	}
	b.input = len(data)
	if err := b.addRanks(data); err != nil {
		return nil, err
	}
	b.addSpecials(encodings[i].specials)
	return b.finish(name, name)
}
