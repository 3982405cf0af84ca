// Package foreign names the files that lie among token files, or in their
// place, and that must never be read as tokens.
package foreign

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// byName is matched against names in lower case.
var byName = []struct {
	name *regexp.Regexp
	what format.NotData
}{
	{regexp.MustCompile(`(document|sample|shuffle|dataset)_index\.npy$|_(doc|sample|shuffle)_idx\.npy$`), "an index cache of Megatron's"},
	{regexp.MustCompile(`^(global_indices.*|(bucketed-doc|instance)-(indices|lengths|offsets).*|bucket\d+-indices|documents-by-instance.*|document-indices-.*)\.npy$`), "an index cache of OLMo's"},
	{regexp.MustCompile(`\.idx\.npy$`), "a line index of NeMo's"},
	{regexp.MustCompile(`labels?_mask.*\.npy$`), "a label mask, which opens with its tokens"},
	{regexp.MustCompile(`_label_document\.(bin|idx)$`), "a GPT-NeoX label file, which opens with its tokens"},
	{regexp.MustCompile(`_reward_document\.(bin|idx)$`), "a GPT-NeoX reward file"},
	{regexp.MustCompile(`(pytorch|adapter|openvino)_model.*\.bin$|\.(safetensors|onnx|onnx[._]data|gguf|pt|pth|ckpt)$`), "a file of model weights"},
	{regexp.MustCompile(`\.tet$`), "a tensor file"},
}

var (
	dataName     = regexp.MustCompile(`\.(bin|ds|npy|arrow|parquet)$`)
	archiveName  = regexp.MustCompile(`\.(bin|ds|npy|arrow|parquet)\.(gz|zstd?|bz2|xz|lz4)$`)
	pickledClass = regexp.MustCompile(`^c[\w.]+\n\w+\n`)
)

// Probe goes before the formats' own. It never returns a header.
func Probe(c *format.Candidate) (*format.Header, error) {
	name := strings.ToLower(c.File.Name())
	for _, known := range byName {
		if known.name.MatchString(name) {
			return nil, known.what
		}
	}
	switch {
	case archiveName.MatchString(name):
		if c.Sibling("") != nil {
			return nil, format.NotData("a compressed copy of " + c.Stem())
		}
		return nil, errors.New("it is compressed; decompress it first")
	case dataName.MatchString(name) && (isCutMagic(c.Head, "LALT") || isCutMagic(c.Head, "\x93NUMPY")):
		return nil, fmt.Errorf("it is cut short, with only %d bytes of its header", len(c.Head))
	case dataName.MatchString(name) || c.Named && !strings.HasSuffix(name, ".csv.gz"):
		return nil, storage.CheckNotPlaceholder("it", c.Head)
	}
	return nil, nil
}

// isCutMagic reports whether a whole file is the start of a magic, which would pass for a token or two.
func isCutMagic(file []byte, magic string) bool {
	return 0 < len(file) && len(file) < len(magic) && strings.HasPrefix(magic, string(file))
}

// Weights returns a [format.NotData] error if head begins a file of model
// weights. Tokens could spell these magics, so ask only when no format has
// claimed the file.
func Weights(head []byte) error {
	switch {
	case hasPrefix(head, "PK\x03\x04"):
		return format.NotData("a zip archive, such as a numpy .npz or PyTorch's model weights")
	case isPickle(head):
		return format.NotData("a Python pickle, such as PyTorch's model weights")
	case hasPrefix(head, "GGUF", "lmgg", "fmgg", "tjgg"):
		return format.NotData("a file of GGUF or GGML model weights")
	case hasPrefix(head, "\x89HDF\r\n"):
		return format.NotData("an HDF5 file")
	case len(head) > 8 && binary.LittleEndian.Uint32(head[4:]) == 0 && hasPrefix(head[8:], `{"`):
		return format.NotData("a file of safetensors model weights")
	}
	return nil
}

// isPickle needs more than the protocol's two bytes, which are also the token 640, 896, 1152 or 1408.
func isPickle(head []byte) bool {
	if len(head) < 11 || head[0] != 0x80 || head[1] < 2 || head[1] > 5 {
		return false
	}
	const torchMagic = "\x8a\x0a\x6c\xfc\x9c\x46"
	body := head[2:]
	framed := head[1] >= 4 && body[0] == 0x95 && hasPrefix(body[4:], "\x00\x00\x00\x00\x00")
	return framed || hasPrefix(body, torchMagic, "}q\x00(", "}q\x00X", "]q\x00(") || pickledClass.Match(body)
}

func hasPrefix(data []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if bytes.HasPrefix(data, []byte(prefix)) {
			return true
		}
	}
	return false
}
