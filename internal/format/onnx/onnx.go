// Package onnx lists the tensors of an ONNX model: the initializers of its
// graph and of graphs nested in it, then the values of Constant nodes, which
// take their output's name. Sparse tensors are left out.
//
// A model is a protobuf message. These are the fields that matter here:
//
//	Model      7 graph
//	Graph      1 node, 5 initializer (a Tensor)
//	Node       2 output, 4 op_type, 5 attribute
//	Attribute  2 f, 3 i, 5 t (a Tensor), 6 g (a Graph), 7 floats, 8 ints, 11 graphs
//	Tensor     1 dims, 2 data_type, 8 name, 14 data_location (1 is external), and one of
//	           9 raw_data; 4 float_data, 5 int32_data, 7 int64_data, 10 double_data,
//	           11 uint64_data; 13 external_data, pairs of 1 key and 2 value
//
// The keys of external data are location, a path that must stay inside the
// model's folder, and optionally offset and length.
package onnx

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

const (
	modelGraph = 7

	graphNode        = 1
	graphInitializer = 5

	nodeOutput    = 2
	nodeOpType    = 4
	nodeAttribute = 5

	attributeFloat  = 2
	attributeInt    = 3
	attributeTensor = 5
	attributeGraph  = 6
	attributeFloats = 7
	attributeInts   = 8
	attributeGraphs = 11

	maxNesting = 64
)

type model struct {
	reader
	initializers, constants []*tensor.Tensor
	// external remembers each location, which many tensors share.
	external map[string]located
	parts    []*storage.File
}

// Probe is a [tensor.Probe]. The format has no magic, so it goes by the extension.
func Probe(file *storage.File, _ []byte) *tensor.Store {
	if !strings.EqualFold(path.Ext(file.Name()), ".onnx") {
		return nil
	}
	m := &model{reader: reader{file: file, size: file.Size()}, external: map[string]located{}}
	hasGraph, end := false, int64(0)
	for f := range m.fields(extent{0, file.Size()}) {
		end = f.end
		if f.isBytes(modelGraph) {
			hasGraph = true
			m.graph(f.extent, 0)
		}
	}
	m.need(end)
	if !hasGraph {
		m.fail("it has no graph, so it is not an ONNX model")
	}
	store := &tensor.Store{Format: "onnx", Tensors: slices.Concat(m.initializers, m.constants), Parts: m.parts}
	if m.err != nil {
		store.Damage = fmt.Errorf("%s: %w", file.Name(), m.err)
	}
	return store
}

func (m *model) graph(graph extent, depth int) {
	if depth > maxNesting {
		m.fail("graphs are nested over %d deep", maxNesting)
	}
	for f := range m.fields(graph) {
		if f.isBytes(graphNode) {
			m.node(f.extent, depth)
		} else if f.isBytes(graphInitializer) {
			m.add(&m.initializers, m.tensor(f.extent))
		}
	}
}

// add lists a tensor. If a failure cut it short, it is listed only if its name was read.
func (m *model) add(list *[]*tensor.Tensor, t *tensor.Tensor) {
	if len(m.initializers)+len(m.constants) == tensor.MaxTensors {
		m.fail("it has over %d tensors, which is the limit", tensor.MaxTensors)
		return
	}
	if m.err != nil {
		t.Err = fmt.Errorf("%s: %w", m.file.Name(), m.err)
	}
	if m.err == nil || t.Name != "" {
		*list = append(*list, t)
	}
}

func (m *model) node(node extent, depth int) {
	var output string
	var isConstant bool
	for f := range m.fields(node) {
		switch {
		case f.isBytes(nodeOutput):
			output = m.text(f)
		case f.isBytes(nodeOpType):
			isConstant = m.text(f) == "Constant"
		case f.isBytes(nodeAttribute):
			m.subgraphs(f.extent, depth)
		}
	}
	if !isConstant {
		return
	}
	for f := range m.fields(node) {
		if !f.isBytes(nodeAttribute) {
			continue
		}
		if t := m.constant(f.extent); t != nil {
			t.Name = output
			m.add(&m.constants, t)
		}
	}
}

func (m *model) subgraphs(attribute extent, depth int) {
	for f := range m.fields(attribute) {
		if f.isBytes(attributeGraph) || f.isBytes(attributeGraphs) {
			m.graph(f.extent, depth+1)
		}
	}
}

// constant returns the value that an attribute holds, or nil if it is not numeric.
func (m *model) constant(attribute extent) *tensor.Tensor {
	t := &tensor.Tensor{File: m.file}
	var values list
	var count int64
	for f := range m.fields(attribute) {
		switch f.number {
		case attributeTensor:
			return m.tensor(f.extent)
		case attributeFloat, attributeFloats:
			t.DType, values.kind = tensor.Float32, protowire.Fixed32Type
		case attributeInt, attributeInts:
			t.DType, values.kind = tensor.Int64, protowire.VarintType
		default:
			continue
		}
		values.add(f)
		for range m.numbers(f, values.kind, m.bytes) {
			count++
		}
	}
	if t.DType == 0 {
		return nil
	}
	if values.number == attributeFloats || values.number == attributeInts {
		t.Shape = []int64{count}
	}
	t.Data = values.chunk(t)
	return t
}
