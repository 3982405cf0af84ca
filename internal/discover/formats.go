package discover

import (
	"laltweb/internal/format"
	"laltweb/internal/format/arrow"
	"laltweb/internal/format/datatrove"
	"laltweb/internal/format/dolma"
	"laltweb/internal/format/foreign"
	"laltweb/internal/format/headerless"
	"laltweb/internal/format/jsonl"
	"laltweb/internal/format/lalt"
	"laltweb/internal/format/litpkds"
	"laltweb/internal/format/llmc"
	"laltweb/internal/format/megatron"
	"laltweb/internal/format/nemo"
	"laltweb/internal/format/nparray"
	"laltweb/internal/format/onnx"
	"laltweb/internal/format/parquet"
	"laltweb/internal/format/safetensors"
	"laltweb/internal/format/streaming"
	"laltweb/internal/format/tet"
	"laltweb/internal/npy"
	"laltweb/internal/tensor"
)

// probes are the formats, in the order in which they are tried. The last one
// takes files that have no header, so it is believed only where no other
// shard of the dataset has one.
var probes = []format.Probe{
	jsonl.Probe,
	streaming.Probe,
	foreign.Probe,
	megatron.Probe,
	lalt.Probe,
	llmc.Probe,
	litpkds.Probe,
	nemo.Probe,
	nparray.Probe,
	dolma.Probe,
	datatrove.Probe,
	arrow.Probe,
	parquet.Probe,
	headerless.Probe,
}

// tensorProbes are the formats of tensor files. A file may be a dataset as well.
var tensorProbes = []tensor.Probe{npy.Probe, tet.Probe, onnx.Probe, safetensors.Probe}
