package vocab

import (
	"slices"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// bytesName is the built-in tokenizer in which each id is the byte of that value.
const bytesName = "bytes"

// builtinNames returns the tokenizers that open with no file.
func builtinNames() (names []string) {
	for _, e := range encodings {
		if e.asset != "" {
			names = append(names, e.name)
		}
	}
	return append(names, bytesName)
}

func loadBuiltin(name string) (*Vocabulary, error) {
	b := newBuilder(name)
	b.source = (*builder).readBuiltin
	if err := b.readBuiltin(); err != nil {
		return nil, err
	}
	return b.finish(name)
}

func (b *builder) readBuiltin() error {
	if b.Name == bytesName {
		for value := range 256 {
			b.add(int64(value), []byte{byte(value)}, Text)
		}
		b.setRankedPipeline(anyCharacter)
		return nil
	}
	e := &encodings[slices.IndexFunc(encodings, func(e encoding) bool { return e.name == b.Name })]
	data, err := assets.Assets.ReadFile(e.asset + ".tiktoken")
	if err != nil {
		return err
	}
	b.input = len(data)
	if err := b.addRanks(data); err != nil {
		return err
	}
	b.applyEncoding(e)
	return nil
}
