package datatrove

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const maxMetadata = 64 << 10

// widthSuffix is absent from old files, and doubled when the tokenizer has no name.
var widthSuffix = regexp.MustCompile(`(?:\|(\d+))+$`)

// metadata is what a .ds.metadata file says. Any of it may be missing.
type metadata struct {
	tokenizer string
	dtype     tensor.DType
	counted   bool
	count     int64
}

// readMetadata accepts a nil file.
func readMetadata(file *storage.File) (m metadata, err error) {
	if file == nil {
		return m, nil
	}
	data, err := file.ReadText(maxMetadata)
	if err != nil {
		return m, err
	}
	lines := strings.Split(string(data), "\n")
	m.tokenizer = strings.TrimSpace(lines[0])
	if suffix := widthSuffix.FindStringSubmatch(m.tokenizer); suffix != nil {
		m.tokenizer = strings.TrimSuffix(m.tokenizer, suffix[0])
		if m.dtype = map[string]tensor.DType{"2": tensor.Uint16, "4": tensor.Uint32}[suffix[1]]; m.dtype == 0 {
			return m, fmt.Errorf("%s gives tokens %.20s bytes each, but datatrove writes only 2 or 4", file.Name(), suffix[1])
		}
	}
	// Without the third line, the second may have lost digits.
	if len(lines) > 2 {
		if count, err := strconv.ParseUint(strings.TrimSpace(lines[1]), 10, 64); err == nil && count <= format.MaxTokens {
			m.counted, m.count = true, int64(count)
		}
	}
	return m, nil
}

func (m metadata) claims() map[string]any {
	claims := map[string]any{}
	if m.tokenizer != "" {
		claims["tokenizer"] = m.tokenizer
	}
	if m.counted {
		claims["n_tokens"] = m.count
	}
	return claims
}
