package vocab

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strconv"
)

// A tiktoken rank file has a token's bytes in base64, a space and its id on each
// line, as in "IQ== 0". Special tokens live in code, not in the file.
func isRankFile(head []byte) bool {
	return startsWithLines(head, func(line []byte) bool {
		_, _, ok := readRank(nil, bytes.TrimSpace(line))
		return ok
	})
}

// readRank appends the bytes of a line's token to dst.
func readRank(dst, line []byte) (text []byte, id int64, ok bool) {
	encoded, rank, _ := bytes.Cut(line, []byte(" "))
	text, textErr := base64.StdEncoding.AppendDecode(dst, encoded)
	n, rankErr := strconv.Atoi(string(bytes.TrimSpace(rank)))
	// Whisper's multilingual file spells the empty token "=".
	return text, int64(n), rankErr == nil && (textErr == nil || string(encoded) == "=")
}

func (b *builder) addRanks(data []byte) error {
	b.reserve(bytes.Count(data, []byte("\n")), len(data)/2+copyWidth)
	var buffer []byte
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		text, id, ok := readRank(buffer[:0], line)
		if !ok {
			return fmt.Errorf("line %d is not a token in base64, a space and a rank", number)
		}
		b.add(id, text, Text)
		buffer = text
	}
	return b.err
}

// parseRankFile adds the special tokens of a file that is a known one.
func parseRankFile(b *builder, data []byte) error {
	if err := b.addRanks(data); err != nil {
		return err
	}
	if b.Size() == llama3Ranks && string(b.Bytes(llama3Hello)) == "Hello" {
		b.addSpecials(llama3Specials())
		return nil
	}
	for _, e := range encodings {
		if b.Size() == e.ranks && b.hashTable() == e.ranksHash {
			b.addSpecials(e.specials)
			break
		}
	}
	return nil
}

type special struct {
	id   int64
	name string
}

func (b *builder) addSpecials(specials []special) {
	for _, s := range specials {
		b.add(s.id, []byte(s.name), Special)
	}
	b.assignUsualRoles()
}

// Llama 3's tokenizer.model is a rank file of this size, which 256 special tokens follow.
// The id of a common word tells it from others of that size.
const llama3Ranks, llama3Hello = 128000, 9906

// llama3Specials has the names in Llama 3.1's tokenizer.json. Llama 3.0 and
// Meta's own code name some of the reserved ids otherwise.
func llama3Specials() []special {
	names := []string{
		"begin_of_text", "end_of_text", "reserved_special_token_0", "reserved_special_token_1",
		"finetune_right_pad_id", "reserved_special_token_2", "start_header_id", "end_header_id",
		"eom_id", "eot_id", "python_tag",
	}
	for reserved := 3; len(names) < 256; reserved++ {
		names = append(names, "reserved_special_token_"+strconv.Itoa(reserved))
	}
	specials := make([]special, len(names))
	for i, name := range names {
		specials[i] = special{int64(llama3Ranks + i), "<|" + name + "|>"}
	}
	return specials
}
