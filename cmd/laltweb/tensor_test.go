package main

import (
	"strings"
	"testing"

	"laltweb/internal/npy"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/tensortest"
)

func TestTensorCommandLines(t *testing.T) {
	inFolder(t, map[string][]byte{
		"two.bin": twoSamples["two.bin"], "bad.onnx": {0}, "taken.npy": nil,
		"m.safetensors": tensortest.Safetensors(tensortest.Array{Name: "wte", Shape: []int64{2, 2}, Values: []float32{1, 2, 3, 4}}),
	})
	lastColumn := string(npy.AppendHeader(nil, tensor.Float32, 2)) + string(tensor.Bytes([]float32{2, 4}))
	for line, want := range map[string]struct {
		code   int
		phrase string
	}{
		"info m.safetensors":  {0, "0  wte  float32  [2 2]"},
		"info bad.onnx":       {1, "nothing could be opened"},
		"check m.safetensors": {1, "not a dataset"},

		"check two.bin --model m.safetensors":               {1, "beyond the 2 rows of wte (the largest is 4)"},
		"check two.bin --model absent":                      {2, "--model: absent"},
		"check two.bin --model two.bin":                     {2, "is not a safetensors"},
		"check two.bin --model .":                           {2, "files of weights; name one"},
		"check two.bin --model m.safetensors --embedding x": {2, `no tensor "x"`},
		"check two.bin --embedding wte":                     {2, "needs --model"},

		"export m.safetensors --tensor wte --select=:,-1 -o -":     {0, lastColumn},
		"export m.safetensors --tensor 0 --transpose -o new.npy":   {0, "shape [2 2] to new.npy"},
		"export m.safetensors --tensor 0 -o taken.npy":             {2, "--force"},
		"export m.safetensors --tensor 0 -o m.safetensors --force": {2, "input"},
		"export m.safetensors --tensor x -o -":                     {2, `no tensor "x"`},
		"export m.safetensors --tensor 0 --select 2 -o -":          {2, "--select: axis 0"},
		"export m.safetensors --tensor 0 --dedup -o -":             {2, "not the flags that choose samples"},
		"export m.safetensors --select 0 -o -":                     {2, "need --tensor"},
		"export two.bin --tensor 0 -o -":                           {2, "no tensor files found"},
	} {
		if code, stdout, stderr := laltweb(t, strings.Fields(line)...); code != want.code || !strings.Contains(stdout+stderr, want.phrase) {
			t.Errorf("%s: exit %d, want %d with %q:\n%s%s", line, code, want.code, want.phrase, stdout, stderr)
		}
	}
}
