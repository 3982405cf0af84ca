package vocab

import (
	"fmt"
	"slices"
)

// The patterns by which well-known tokenizers cut text into words.
const (
	contraction  = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	anySpaces    = `\s+(?!\S)|\s+`
	upperLetter  = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
	lowerLetter  = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
	beforeLetter = `[^\r\n\p{L}\p{N}]?`
	symbols      = ` ?[^\s\p{L}\p{N}]+`

	anyCharacter = `[^\n]|\n`
	// GPT2Words is also the pattern of the ByteLevel pre-tokenizer.
	GPT2Words   = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+|` + symbols + `|` + anySpaces
	cl100kWords = contraction + `|` + beforeLetter + `\p{L}+|\p{N}{1,3}|` + symbols + `[\r\n]*|\s+\z|\s*[\r\n]|` + anySpaces
	llama3Words = contraction + `|` + beforeLetter + `\p{L}+|\p{N}{1,3}|` + symbols + `[\r\n]*|\s*[\r\n]+|` + anySpaces
	qwenWords   = contraction + `|` + beforeLetter + `\p{L}+|\p{N}|` + symbols + `[\r\n]*|\s*[\r\n]+|` + anySpaces
	o200kWords  = beforeLetter + upperLetter + `*` + lowerLetter + `+` + contraction + `?|` +
		beforeLetter + upperLetter + `+` + lowerLetter + `*` + contraction + `?|\p{N}{1,3}|` + symbols + `[\r\n/]*|\s*[\r\n]+|` + anySpaces
)

// The hashes of OpenAI's rank files, as [builder.hashTable] gives them.
const (
	gpt2RanksHash   = 0x94228a781fc58862
	p50kRanksHash   = 0x9b346938088ffe8f
	cl100kRanksHash = 0xd22ac95e30426420
	o200kRanksHash  = 0x42df77718e1d6577
)

// An encoding is what the code around a well-known rank file adds to it.
type encoding struct {
	name string
	// asset is the embedded rank file, if the encoding is built in.
	asset string
	// size is the highest rank plus one. isIt tells the file from others of that size.
	size int
	isIt func(*builder) bool

	words    string
	nfc      bool
	specials func() []special
}

// encodings that share a rank file have the usual one first.
var encodings = []encoding{
	{name: "gpt2", asset: "r50k_base", size: 50256, isIt: hashesTo(gpt2RanksHash), words: GPT2Words, specials: gpt2Specials},
	{name: "r50k_base", asset: "r50k_base", size: 50256, isIt: hashesTo(gpt2RanksHash), words: GPT2Words, specials: gpt2Specials},
	{name: "p50k_base", asset: "p50k_base", size: 50281, isIt: hashesTo(p50kRanksHash), words: GPT2Words, specials: gpt2Specials},
	{name: "p50k_edit", asset: "p50k_base", size: 50281, isIt: hashesTo(p50kRanksHash), words: GPT2Words, specials: p50kEditSpecials},
	{name: "cl100k_base", asset: "cl100k_base", size: 100256, isIt: hashesTo(cl100kRanksHash), words: cl100kWords, specials: cl100kSpecials},
	{name: "o200k_base", asset: "o200k_base", size: 199998, isIt: hashesTo(o200kRanksHash), words: o200kWords, specials: o200kSpecials},
	{name: "o200k_harmony", asset: "o200k_base", size: 199998, isIt: hashesTo(o200kRanksHash), words: o200kWords, specials: harmonySpecials},
	{name: "llama3", size: 128000, isIt: isLlama3, words: llama3Words, specials: llama3Specials},
	{name: "llama4", size: 200000, isIt: isLlama4, words: o200kWords, specials: llama4Specials},
	{name: "qwen", size: 151643, isIt: func(*builder) bool { return true }, words: qwenWords, nfc: true, specials: qwenSpecials},
}

func hashesTo(hash uint64) func(*builder) bool {
	return func(b *builder) bool { return b.hashTable(b.Size()) == hash }
}

// Many rank files have a round size, so Llama 3's is told by the id of a common word, and Llama 4's by its name.
func isLlama3(b *builder) bool { return string(b.Bytes(9906)) == "Hello" }
func isLlama4(b *builder) bool { return extensionOf(b.Name) == ".model" }

type special struct {
	id   int64
	name string
}

// consecutive gives the names, each between <| and |>, the ids from first on.
func consecutive(first int64, names ...string) []special {
	specials := make([]special, len(names))
	for i, name := range names {
		specials[i] = special{first + int64(i), "<|" + name + "|>"}
	}
	return specials
}

// numbered returns the names prefix+first to prefix+last.
func numbered(prefix string, first, last int) (names []string) {
	for n := first; n <= last; n++ {
		names = append(names, fmt.Sprint(prefix, n))
	}
	return names
}

func gpt2Specials() []special { return consecutive(50256, "endoftext") }

func p50kEditSpecials() []special {
	return append(gpt2Specials(), consecutive(50281, "fim_prefix", "fim_middle", "fim_suffix")...)
}

func cl100kSpecials() []special {
	return append(consecutive(100257, "endoftext", "fim_prefix", "fim_middle", "fim_suffix"), consecutive(100276, "endofprompt")...)
}

func o200kSpecials() []special {
	return append(consecutive(199999, "endoftext"), consecutive(200018, "endofprompt")...)
}

func harmonySpecials() []special {
	return consecutive(199998, slices.Concat(
		[]string{
			"startoftext", "endoftext", "reserved_200000", "reserved_200001", "return", "constrain", "reserved_200004",
			"channel", "start", "end", "message", "reserved_200009", "reserved_200010", "reserved_200011", "call",
		},
		numbered("reserved_", 200013, 200017), []string{"endofprompt"}, numbered("reserved_", 200019, 201087),
	)...)
}

// llama3Specials has the names in Llama 3.1's tokenizer.json. Llama 3.0 and
// Meta's own code name some of the reserved ids otherwise.
func llama3Specials() []special {
	return consecutive(128000, append([]string{
		"begin_of_text", "end_of_text", "reserved_special_token_0", "reserved_special_token_1",
		"finetune_right_pad_id", "reserved_special_token_2", "start_header_id", "end_header_id",
		"eom_id", "eot_id", "python_tag",
	}, numbered("reserved_special_token_", 3, 247)...)...)
}

// llama4Specials has the names in Meta's llama-models.
func llama4Specials() []special {
	const reserved = "reserved_special_token_"
	const text, vision = "text_post_train_" + reserved, "vision_" + reserved
	return consecutive(200000, slices.Concat(
		[]string{"begin_of_text", "end_of_text", "fim_prefix", "fim_middle", "fim_suffix", "header_start", "header_end", "eom", "eot", "step"},
		numbered(text, 0, 5), []string{"python_start", "python_end", "finetune_right_pad"}, numbered(text, 8, 68),
		[]string{"image_start", "image_end"}, numbered(vision, 0, 1), []string{"tile_x_separator", "tile_y_separator"},
		numbered(vision, 2, 5), []string{"image", vision + "6", "patch"}, numbered(vision, 7, 1047),
		numbered("reasoning_"+reserved, 0, 7), []string{"reasoning_thinking_start", "reasoning_thinking_end"},
		numbered(reserved, 0, 903),
	)...)
}

func qwenSpecials() []special {
	return consecutive(151643, append([]string{"endoftext", "im_start", "im_end"}, numbered("extra_", 0, 204)...)...)
}
