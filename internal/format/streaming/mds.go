package streaming

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/format/rowwise"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// mdsName has a shard's compression as its first group.
var mdsName = regexp.MustCompile(`\.mds(?:\.(zstd|gz|bz2|br|snappy))?$`)

// mdsColumns is in index.json for each shard, and in the shard itself.
type mdsColumns struct {
	Names     []string `json:"column_names"`
	Encodings []string `json:"column_encodings"`
	// Sizes are null, and so 0, where they vary.
	Sizes []int64 `json:"column_sizes"`
}

type mdsShard struct {
	mdsColumns
	Format, Compression string
	Samples             int64
	RawData             mdsFile `json:"raw_data"`
	ZipData             mdsFile `json:"zip_data"`
}

type mdsFile struct {
	Basename string
	Bytes    int64
}

// addMDS lists each shard once. Readers unpack a shard beside itself, and that copy is taken if it is whole.
func (m *manifest) addMDS(shards []mdsShard) error {
	m.format = "mds"
	for _, listed := range shards {
		if listed.Format != "mds" {
			return fmt.Errorf("%s lists shards in Streaming's %.20q format, of which laltweb reads only MDS", m.File.Name(), listed.Format)
		}
		e := entry{rows: listed.Samples, describe: listed.describe, key: keyOf(listed.mdsColumns)}
		file, other := m.find(listed.RawData.Basename), m.find(listed.ZipData.Basename)
		if other != nil && (file == nil || file.Size() != listed.RawData.Bytes) {
			file, other, e.compression, e.size = other, file, listed.Compression, listed.ZipData.Bytes
		}
		m.add(cmp.Or(listed.ZipData.Basename, listed.RawData.Basename), file, e)
		m.addCopy(other)
	}
	return nil
}

func (m *manifest) addCopy(file *storage.File) {
	if file != nil && !m.lists(file) {
		m.entries[file] = nil
	}
}

// describeUnlistedMDS goes by the shard's own description.
func describeUnlistedMDS(s *shard) (*schema, error) {
	var columns mdsColumns
	if err := json.Unmarshal(s.description, &columns); err != nil {
		return nil, fmt.Errorf("no %s lists it, and its own description cannot be read: %w", indexName, err)
	}
	described, err := columns.describe(s)
	if err == nil {
		described.Assumed = append(described.Assumed, "no "+indexName+" lists the shards, so Streaming cannot read them, and some may be missing")
	}
	return described, err
}

func (m mdsColumns) describe(s *shard) (*schema, error) {
	if len(m.Names) == 0 || len(m.Encodings) != len(m.Names) || len(m.Sizes) != len(m.Names) ||
		slices.Min(m.Sizes) < 0 || slices.Max(m.Sizes) > rowwise.MaxRow {
		return nil, errors.New("its column_names, column_encodings and column_sizes do not agree")
	}
	described := &schema{}
	for i, name := range m.Names {
		c := mdsColumn(m.Encodings[i])
		c.Name, c.First, c.End = name, i, i+1
		if c.Kind == scalar && m.Sizes[i] != int64(c.DType.Size()) {
			return nil, fmt.Errorf("column %q is %s, but is said to take %d bytes", name, c.Encoding, m.Sizes[i])
		} else if c.Encoding == "pkl" && namesTokens(name) {
			return nil, fmt.Errorf("column %q is pickled, and pickles are never run; write it as an ndarray", name)
		}
		described.Columns, described.Cells = append(described.Columns, c), append(described.Cells, cell{Size: m.Sizes[i], Counted: m.Sizes[i] == 0})
	}
	s.settleTypes(described)
	s.applyFoundryConventions(described)
	return described, nil
}

// mdsColumn reads an encoding, such as "str" or "ndarray:int32:2,512".
func mdsColumn(encoding string) column {
	c := column{Encoding: encoding}
	parts := strings.Split(encoding, ":")
	dtype, isNumber := tensor.ParseDType(parts[min(len(parts)-1, 1)])
	switch isNumber = isNumber && dtype != tensor.BFloat16; {
	case encoding == "str" || encoding == "str_float" || encoding == "str_decimal":
		c.Kind = text
	case encoding == "json" || encoding == "str_int":
		c.Kind = jsonText
	case encoding == "int":
		c.Kind, c.DType = scalar, tensor.Int64
	case encoding == "ndarray":
		c.Kind, c.Header = numbers, mdsTypeAndShape
	case !isNumber:
	case len(parts) == 1:
		c.Kind, c.DType = scalar, dtype
	case parts[0] == "ndarray" && len(parts) == 2:
		c.Kind, c.DType, c.Header = numbers, dtype, mdsShape
	case parts[0] == "ndarray":
		c.Kind, c.DType = numbers, dtype
		for axis := range strings.SplitSeq(parts[2], ",") {
			length, _ := strconv.ParseInt(strings.TrimSpace(axis), 10, 64) // No row will fit the 0 of a failure.
			c.Shape = append(c.Shape, length)
		}
	}
	return c
}
