package vocab

import (
	"encoding/binary"
	"fmt"
)

// llm.c's tokenizer file starts with 256 little-endian int32: the magic, the
// version (1 or 2), the vocabulary size and, in version 2, the end-of-text id.
// Each token follows, in id order, as a one-byte length and that many bytes.
const (
	llmcMagic      = 20240328
	llmcHeaderSize = 1024
	gpt2EndOfText  = 50256
)

func isLLMC(head []byte) bool { return len(head) >= 4 && binary.LittleEndian.Uint32(head) == llmcMagic }

func parseLLMC(b *builder, data []byte) error {
	if len(data) < llmcHeaderSize {
		return fmt.Errorf("an llm.c tokenizer's header needs %d bytes, but the file has %d", llmcHeaderSize, len(data))
	}
	field := func(i int) int64 { return int64(int32(binary.LittleEndian.Uint32(data[4*i:]))) }
	version, size, endOfText := field(1), field(2), field(3)
	if version == 1 {
		endOfText = gpt2EndOfText
	} else if version != 2 {
		return fmt.Errorf("it is an llm.c tokenizer of version %d; only 1 and 2 are known", version)
	}
	rest := data[llmcHeaderSize:]
	for id := int64(0); id < size && b.err == nil; id++ {
		if len(rest) == 0 || len(rest) <= int(rest[0]) {
			return fmt.Errorf("it is cut short: the header counts %d tokens, but its %d bytes hold %d", size, len(data), id)
		}
		end := 1 + int(rest[0])
		b.add(id, rest[1:end], Text)
		rest = rest[end:]
	}
	if len(rest) > 0 {
		b.failf("%d bytes follow the %d tokens that its header counts", len(rest), size)
	}
	b.EOS = b.special(endOfText)
	b.BOS = b.EOS
	if b.pipeline != nil && b.hashTable(min(b.Size(), gpt2EndOfText)) != gpt2RanksHash {
		b.cannotEncode("llm.c's file has no merges, and its tokens are not GPT-2's")
	}
	b.setRankedPipeline(GPT2Words)
	return nil
}
