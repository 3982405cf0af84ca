package vocab

import "slices"

// The names that tokenizers give their special tokens, likeliest first.
var (
	usualBOS     = []string{"<s>", "<|begin_of_text|>", "<bos>", "<|startoftext|>", "<｜begin▁of▁sentence｜>", "[BOS]", "[CLS]", "<|endoftext|>"}
	usualEOS     = []string{"</s>", "<|end_of_text|>", "<eos>", "<|endoftext|>", "<｜end▁of▁sentence｜>", "[EOS]", "[SEP]"}
	usualPad     = []string{"<pad>", "<|pad|>", "<|padding|>", "<|finetune_right_pad|>", "[PAD]"}
	usualUnknown = []string{"<unk>", "[UNK]"}
)

// named returns the id of the first of names that a token of that kind spells, or None.
func (b *builder) named(kind Kind, names ...string) int64 {
	best, rank := int64(None), len(names)
	for id, t := range b.tokens {
		if t.kind != kind {
			continue
		}
		if i := slices.Index(names[:rank], string(b.bytesOf(t))); i >= 0 {
			best, rank = int64(id), i
		}
	}
	return best
}

// markUsualNames tells special tokens by name, for a file that does not mark them.
func (b *builder) markUsualNames() {
	kinds := map[string]Kind{}
	for _, name := range slices.Concat(usualBOS, usualEOS, usualPad) {
		kinds[name] = Special
	}
	for _, name := range usualUnknown {
		kinds[name] = Unknown
	}
	for id, t := range b.tokens {
		if kind, ok := kinds[string(b.bytesOf(t))]; ok {
			b.tokens[id].kind = kind
		}
	}
}

// assignUsualRoles picks BOS, EOS and pad among the special tokens, by name.
func (b *builder) assignUsualRoles() {
	b.BOS, b.EOS, b.Pad = b.named(Special, usualBOS...), b.named(Special, usualEOS...), b.named(Special, usualPad...)
}
