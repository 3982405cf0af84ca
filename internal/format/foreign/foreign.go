// Package foreign names the files that lie among token files, or in their
// place, and that must never be read as tokens.
package foreign

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/storage"
)

// byName is matched against names in lower case. The ending spares most files the pattern, which may be nil.
var byName = []struct {
	endings []string
	pattern *regexp.Regexp
	what    format.NotData
}{
	{[]string{"_index.npy", "_idx.npy"}, regexp.MustCompile(`((document|sample|shuffle|dataset)_index|_(doc|sample|shuffle)_idx)\.npy$`), "an index cache of Megatron's"},
	{[]string{".npy"}, regexp.MustCompile(`^(global_indices|(bucketed-doc|instance)-(indices|lengths|offsets)|bucket\d+-indices\.npy$|documents-by-instance|document-indices-)`), "an index cache of OLMo's"},
	{[]string{".idx.npy"}, nil, "a line index of NeMo's"},
	{[]string{".npy"}, regexp.MustCompile(`labels?_mask`), "a label mask, which opens with its tokens"},
	{[]string{"_label_document.bin", "_label_document.idx"}, nil, "a GPT-NeoX label file, which opens with its tokens"},
	{[]string{"_reward_document.bin", "_reward_document.idx"}, nil, "a GPT-NeoX reward file"},
	{[]string{".bin"}, regexp.MustCompile(`(pytorch|adapter|openvino)_model`), errWeights},
	{[]string{".safetensors", ".onnx", ".onnx.data", ".onnx_data", ".gguf", ".pt", ".pth", ".ckpt"}, nil, errWeights},
	{[]string{".tet"}, nil, "a tensor file"},
}

const errWeights = format.NotData("a file of model weights")

var (
	dataName     = regexp.MustCompile(`\.(bin|ds|npy|arrow|parquet)$`)
	archiveName  = regexp.MustCompile(`\.(bin|ds|npy|arrow|parquet)\.(gz|zstd?|bz2|xz|lz4)$`)
	pickledClass = regexp.MustCompile(`^c[\w.]+\n\w+\n`)
)

// Probe goes before the formats' own. It never returns a header.
func Probe(c *format.Candidate) (*format.Header, error) {
	name := strings.ToLower(c.File.Name())
	endsIn := func(ending string) bool { return strings.HasSuffix(name, ending) }
	for _, known := range byName {
		if slices.ContainsFunc(known.endings, endsIn) && (known.pattern == nil || known.pattern.MatchString(name)) {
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
