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

	"laltweb/internal/tensor"
)

var chunkName = regexp.MustCompile(`(?i)^chunk-\d+-\d+(\.[\w:]+)?\.bin$`)

type litdataChunk struct {
	Filename string
	Rows     int64 `json:"chunk_size"`
	// Dim is the number of tokens, in chunks of bare ones.
	Dim *int64
}

type litdataConfig struct {
	Compression string
	Encryption  any
	ItemLoader  string `json:"item_loader"`
	// Leaves types each cell, and Tree says how they nest.
	Leaves []string `json:"data_format"`
	Tree   string   `json:"data_spec"`
}

// A treeNode is a dict, a list or a tuple, or with no type a leaf.
type treeNode struct {
	Type string
	// Context is, for a dict, the JSON of its keys.
	Context  any
	Children []treeNode `json:"children_spec"`
}

func (m *manifest) addLitdata(chunks []litdataChunk, config *litdataConfig) {
	m.format = "litdata"
	key, refusal := keyOf(config), config.check()
	for _, chunk := range chunks {
		// Before litdata recorded its loader, a lone tensor was always bare.
		bare := config.ItemLoader == "TokensLoader" || config.ItemLoader == "" && chunk.Dim != nil
		m.add(chunk.Filename, m.find(chunk.Filename), entry{
			compression: config.Compression, rows: chunk.Rows, size: -1, key: fmt.Sprint(key, bare), refusal: refusal,
			describe: func(s *shard) (*schema, error) { return config.describe(s, bare) },
		})
	}
}

// check refuses what laltweb must not or cannot read.
func (config *litdataConfig) check() error {
	switch {
	case config.Encryption != nil:
		return errors.New("it is encrypted, and laltweb reads only litdata without encryption")
	case slices.ContainsFunc(config.Leaves, func(leaf string) bool { return strings.HasSuffix(leaf, "pickle") }):
		return errors.New("its items hold pickled values, and pickles are never run; write tensors, arrays, numbers and strings")
	case !slices.Contains([]string{"", "TokensLoader", "PyTreeLoader"}, config.ItemLoader):
		return fmt.Errorf("it is for the item loader %.40q, of which laltweb reads TokensLoader and PyTreeLoader", config.ItemLoader)
	}
	return nil
}

func (config *litdataConfig) describe(s *shard, bare bool) (*schema, error) {
	var root treeNode
	if err := json.Unmarshal([]byte(cmp.Or(config.Tree, "[]")), &[]any{new(int), &root}); err != nil {
		return nil, fmt.Errorf("the data_spec in %s cannot be read: %w", indexName, err)
	}
	described := &schema{}
	for _, leaf := range config.Leaves {
		var size int64
		if c := litdataColumn(leaf); c.Kind == scalar {
			size = int64(c.DType.Size())
		}
		described.Cells = append(described.Cells, cell{Size: size, Counted: !bare})
	}
	if leaves := root.leaves(); leaves != len(config.Leaves) || leaves == 0 || bare && leaves > 1 {
		return nil, fmt.Errorf("in %s, data_format has %d values, but data_spec has %d", indexName, len(config.Leaves), leaves)
	}
	described.addNode(root, "", config.Leaves)
	s.settleTypes(described)
	return described, nil
}

func (n treeNode) leaves() (count int) {
	if n.Type == "" {
		return 1
	}
	for _, child := range n.Children {
		count += child.leaves()
	}
	return count
}

// addNode adds a column for each leaf, named by its path, as in "meta.source". A list of
// numbers is one column, though each is a leaf. A value with no path is called "tokens".
func (s *schema) addNode(node treeNode, name string, leaves []string) {
	first := 0
	if len(s.Columns) > 0 {
		first = s.Columns[len(s.Columns)-1].End
	}
	own := leaves[first : first+node.leaves()]
	if len(own) == 0 {
		return
	}
	c := litdataColumn(own[0])
	c.Name, c.First, c.End = cmp.Or(name, "tokens"), first, first+len(own)
	isList := node.Type == "builtins.list" && len(node.Children) == len(own) && len(slices.Compact(slices.Clone(own))) == 1
	if isList = isList && c.Kind == scalar; isList {
		c.Kind = numbers
	}
	if isList || node.Type == "" {
		s.Columns = append(s.Columns, c)
		return
	}
	var keys []any
	if context, ok := node.Context.(string); ok {
		_ = json.Unmarshal([]byte(context), &keys) // Children without keys go by their places.
	}
	for i, child := range node.Children {
		key := strconv.Itoa(i)
		if i < len(keys) {
			key = fmt.Sprint(keys[i])
		}
		s.addNode(child, strings.TrimPrefix(name+"."+key, "."), leaves)
	}
}

// litdataColumn reads a leaf's type, such as "str" or "no_header_tensor:16".
func litdataColumn(leaf string) column {
	c := column{Encoding: leaf}
	name, suffix, _ := strings.Cut(leaf, ":")
	code, err := strconv.ParseUint(suffix, 10, 8)
	switch {
	case name == "str":
		c.Kind = text
	case name == "int":
		c.Kind, c.DType = scalar, tensor.Int64
	case name == "float":
		c.Kind, c.DType = scalar, tensor.Float64
	case name == "bool":
		c.Kind, c.DType = scalar, tensor.Bool
	case name == "tensor":
		c.Kind, c.Header = numbers, torchHeader
	case name == "numpy":
		c.Kind, c.Header = numbers, numpyHeader
	case name == "no_header_tensor" && err == nil && torchTypes[code] != 0:
		c.Kind, c.DType = numbers, torchTypes[code]
	case name == "no_header_numpy" && err == nil && numpyTypes[code] != 0:
		c.Kind, c.DType = numbers, numpyTypes[code]
	}
	return c
}
