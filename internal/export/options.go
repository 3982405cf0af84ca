package export

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
)

// Options say how samples are written.
type Options struct {
	// Format is one of [Names].
	Format  string
	Include Include
	// IDsOnly leaves out labels, masks and other columns.
	IDsOnly bool
	// DType is the type to store ids in, or 0 for the default.
	DType tensor.DType
	// Shuffle writes the order of the first epoch that [dataset.Batch] draws with Seed.
	Shuffle bool
	Seed    uint64
	// ShardTokens is the most that a shard of the output holds, or 0 for one shard.
	ShardTokens int64
}

// ParseType reads the name of a type for ids. An empty name gives 0.
func ParseType(name string) (tensor.DType, error) {
	t, _ := tensor.ParseDType(strings.ToLower(strings.TrimSpace(name)))
	if name != "" && !t.IsInteger() {
		return 0, fmt.Errorf("out_dtype is %.60q; give an integer type, such as uint16 or int32", name)
	}
	return t, nil
}

// Resolve returns the options with [Same] spelled out, or says why they make no sense for the input.
func (o Options) Resolve(d *dataset.Dataset) (Options, error) {
	in := Input{Data: d}
	if o.Format == Same {
		o.Format = in.ownFormat()
	}
	switch f := findFormat(o.Format); {
	case f == nil && o.Format == in.ownFormat():
		return o, fmt.Errorf("the input's format, %s, has no writer; give --format %s", o.Format, formatsHolding(holdsIDs))
	case f == nil:
		return o, fmt.Errorf("format is %.60q; give %s", o.Format, alternatives(Names()))
	case f != jsonlFormat && o.Include != (Include{}):
		return o, fmt.Errorf("%s takes only ids and what is stored with them; leave out include, or choose the format jsonl", f.name)
	case o.DType != 0 && f.types == nil:
		return o, fmt.Errorf("%s keeps the type of each column; leave out out_dtype", f.name)
	case o.DType != 0 && !slices.Contains(f.types, o.DType):
		return o, fmt.Errorf("out_dtype is %s, but %s stores ids as %s", o.DType, f.name, typeNames(f.types))
	case o.Shuffle && in.anyShard(holdsSentences):
		return o, errors.New("the samples are sentences, and shuffling them would break up their documents; leave out shuffle")
	}
	return o, o.Include.Check(d)
}

func holdsSentences(s *dataset.Shard) bool { return s.Unit == dataset.Sentence }

// reservedExtensions choose no format, but suggest one. Each has the format that may use it, or "".
var reservedExtensions = map[string]string{
	".arrow": "arrow", ".ds": "datatrove", ".idx": "megatron", ".json": "jsonl",
	".gz": "jsonl", ".zst": "jsonl", ".zstd": "jsonl", ".csv": "", ".npy": "", ".tar": "", ".zip": "",
}

// FormatFor returns the format of an output that has this name, where none is asked for.
func FormatFor(name string, d *dataset.Dataset) (string, error) {
	own, extension := (&Input{Data: d}).ownFormat(), strings.ToLower(filepath.Ext(name))
	for _, f := range formats {
		if slices.Contains(f.namedBy, extension) {
			return f.name, nil
		}
	}
	if suited, ok := reservedExtensions[extension]; ok && suited != own {
		return "", fmt.Errorf("the name %s does not suit the input's format, %s; give another name, or --format", name, own)
	}
	return Same, nil
}
