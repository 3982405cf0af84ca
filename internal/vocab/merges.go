package vocab

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A mergeTable is the merges of a tokenizer.json. Each is "a b" or ["a", "b"].
type mergeTable struct {
	// wanted is set before reading. Without it the merges are passed over.
	wanted, present bool
	pairs           [][2]string
}

// UnmarshalJSONFrom reads either form.
func (m *mergeTable) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if m.present = true; !m.wanted || in.PeekKind() != '[' {
		return in.SkipValue()
	}
	_, err := in.ReadToken()
	for err == nil && in.PeekKind() != ']' {
		var pair [2]string
		if in.PeekKind() == '[' {
			err = json.UnmarshalDecode(in, &pair)
		} else if err = json.UnmarshalDecode(in, &pair[0]); err == nil {
			pair[0], pair[1], _ = strings.Cut(pair[0], " ")
		}
		m.pairs = append(m.pairs, pair)
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return err
}

// mergesNameFor returns the name of the merges that go with a table of pieces, or "".
// Megatron's pair is gpt2-vocab.json and gpt2-merges.txt, and OpenAI's is encoder.json and vocab.bpe.
func mergesNameFor(name string) string {
	if prefix, ok := strings.CutSuffix(strings.ToLower(name), "vocab.json"); ok {
		return prefix + "merges.txt"
	} else if strings.EqualFold(name, "encoder.json") {
		return "vocab.bpe"
	}
	return ""
}

func isMergeList(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "merges.txt") || strings.EqualFold(name, "vocab.bpe")
}

// In merges.txt, after a line with the version, each line is one merge.
func parseMergeList(b *builder, data []byte) error {
	if b.pipeline == nil {
		return nil
	}
	b.pipeline.Model.Merges = [][2]string{}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		left, right, ok := strings.Cut(line, " ")
		if !ok {
			return fmt.Errorf("%.40q is not two pieces with a space between them", line)
		}
		b.pipeline.Model.Merges = append(b.pipeline.Model.Merges, [2]string{left, right})
	}
	return nil
}
