package npy

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"laltweb/internal/tensor"
	"laltweb/internal/tensor/tensortest"
)

func fileWith(version byte, text, data string) []byte {
	file := append([]byte("\x93NUMPY"), version, 0)
	if file = binary.LittleEndian.AppendUint32(file, uint32(len(text))); version == 1 {
		file = file[:10]
	}
	return append(file, text+data...)
}

const plain = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }\n"

var good = fileWith(1, plain, "\x01\x00\x02\x00\x03\x00\x04\x00")

func TestHeadersAsWritersSpellThem(t *testing.T) {
	for _, file := range [][]byte{
		good,
		fileWith(2, plain+strings.Repeat(" ", 70000), "\x01\x00\x02\x00\x03\x00\x04\x00"),
		fileWith(3, `{"shape":(2L,2L),"fortran_order":True,"descr":">i2"}`, "\x00\x01\x00\x03\x00\x02\x00\x04"),
	} {
		tensortest.Want(t, tensortest.Open(t, Probe, "a.npy", file), "a", tensor.Int16, []int64{2, 2}, 1, 2, 3, 4)
	}
	if tensortest.Open(t, Probe, "raw.npy", []byte{1, 0, 2, 0}) != nil {
		t.Error("a headerless file was taken")
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string][2]string{
		`object (pickled) dtype "|O"`:     {"<i2", "|O"},
		`complex dtype "<c8"`:             {"<i2", "<c8"},
		`opaque dtype "|V2"`:              {"<i2", "|V2"},
		"structured dtype":                {"'<i2'", "[('a', '<i2')]"},
		"lacks descr, fortran_order or s": {"shape", "size"},
		`holds "x", which is not a size`:  {"2, 2", "2, x"},
		"has a negative length":           {"2, 2", "-2, 2"},
		"needs more than 2^63 bytes":      {"2, 2", "4294967296, 0, 4294967296"},
		"need 18 bytes at offset 70":      {"2, 2", "3, 3"},
	} {
		tensortest.WantError(t, tensortest.Open(t, Probe, "a.npy", fileWith(1, strings.Replace(plain, change[0], change[1], 1), "")), "a", want)
	}
	tensortest.WantError(t, tensortest.Open(t, Probe, "a.npy", fileWith(4, plain, "")), "a", "version 4 is not supported")
}

func TestWrite(t *testing.T) {
	halves := append(AppendHeader(nil, tensor.BFloat16, 2, 2), "\x80\x3f\x00\x40\x40\x40\x80\x40"...)
	for _, c := range []struct {
		file      []byte
		selection string
		dtype     tensor.DType
		shape     []int64
		want      []float64
	}{
		{good, "::-1", tensor.Int16, []int64{2, 2}, []float64{3, 1, 4, 2}},
		{good, "1,1", tensor.Int16, nil, []float64{4}},
		{good, "2:", tensor.Int16, []int64{2, 0}, nil},
		{halves, "1", tensor.Float32, []int64{2}, []float64{3, 4}},
	} {
		s, err := tensortest.Open(t, Probe, "a.npy", c.file).Tensors[0].Select(c.selection, true)
		var out bytes.Buffer
		if err == nil {
			err = Write(t.Context(), &out, s)
		}
		if err != nil || (out.Len()-len(c.want)*c.dtype.Size())%64 != 0 {
			t.Fatalf("%s: wrote %d bytes (%v)", c.selection, out.Len(), err)
		}
		tensortest.Want(t, tensortest.Open(t, Probe, "b.npy", out.Bytes()), "b", c.dtype, c.shape, c.want...)
	}
}

func TestCutAtEveryByte(t *testing.T) { tensortest.CutAtEveryByte(t, Probe, "a.npy", good) }

func FuzzProbe(f *testing.F) { tensortest.Fuzz(f, Probe, "a.npy", good) }
