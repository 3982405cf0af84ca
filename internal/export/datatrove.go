package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// The layout is specified in package datatrove, which reads it.
var datatroveFormat = &format{
	name: "datatrove", extension: ".ds", holds: holdsMask, types: []tensor.DType{tensor.Uint16, tensor.Uint32},
	files: datatroveFiles,
	related: func(shard shardName, name string) bool {
		ending, ok := strings.CutPrefix(name, datatroveName(shard))
		return ok && slices.Contains([]string{"", ".index", ".loss", ".metadata"}, ending)
	},
}

func datatroveName(shard shardName) string { return shard.trimExtension(".ds", ".bin") + ".ds" }

func datatroveFiles(s *outputShard) []File {
	name := datatroveName(s.name)
	files := []File{
		textFile(name+".metadata", fmt.Sprintf("%s|%d\n%d\n%s", s.tokenizerName(), s.DType.Size(), s.tokens, roundedCount(s.tokens))),
		{Name: name + ".index", size: 8 * s.samples, Write: s.writeDatatroveIndex},
	}
	if s.keepsLabels() {
		files = append(files, s.tokenFile(name+".loss", tokenFile{dtype: tensor.Uint8, labels: toLossMask}))
	}
	return append(files, s.idFile(name, nil))
}

func (s *outputShard) writeDatatroveIndex(ctx context.Context, out io.Writer) error {
	var end int64
	return writePerSample[int64](ctx, out, s, func(_, length int64) int64 {
		end += length
		return end
	})
}

// toLossMask turns labels into 1 and 0, in place.
func toLossMask(labels []int64) []int64 {
	for i, label := range labels {
		if labels[i] = 1; label == dataset.IgnoredLabel {
			labels[i] = 0
		}
	}
	return labels
}

// tokenizerName returns the name that the input records, or else that of the tokenizer in use, on one line.
func (p *Plan) tokenizerName() (name string) {
	for _, shard := range p.Data.Shards {
		name = cmp.Or(name, shard.Tokenizer)
	}
	if name == "" && p.Data.Vocabulary != nil {
		name = p.Data.Vocabulary.Name
	}
	return strings.NewReplacer("\n", " ", "\r", " ").Replace(name)
}

// roundedCount spells a number of tokens to three digits, as in "12.8 kT" and "2.00 MT".
func roundedCount(tokens int64) string {
	value, prefixes := float64(tokens), []string{"", "k", "M", "G", "T", "P", "E"}
	for value >= 1000 {
		value, prefixes = value/1000, prefixes[1:]
	}
	decimals := 3 - len(strconv.Itoa(int(value)))
	return fmt.Sprintf("%.*f %sT", decimals, value, prefixes[0])
}
