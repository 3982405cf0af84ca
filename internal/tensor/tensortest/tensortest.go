// Package tensortest holds the checks that every format of tensor files shares.
package tensortest

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

// An Array is a tensor to write.
type Array struct {
	Name  string
	Shape []int64
	// Values are stored as float32, and those left out at the end are 0.
	Values []float32
}

// Safetensors returns a file of arrays.
func Safetensors(arrays ...Array) []byte {
	header, data := map[string]any{}, []byte{}
	for _, a := range arrays {
		size, _ := tensor.ByteSize(tensor.Float32, a.Shape)
		start := len(data)
		data = append(data, make([]byte, size)...)
		copy(data[start:], tensor.Bytes(a.Values))
		header[a.Name] = map[string]any{"dtype": "F32", "shape": a.Shape, "data_offsets": []int{start, len(data)}}
	}
	text, _ := json.Marshal(header)
	return slices.Concat(tensor.Bytes([]int64{int64(len(text))}), text, data)
}

// Probe gives probe a file and its head.
func Probe(tb testing.TB, probe tensor.Probe, file *storage.File) *tensor.Store {
	tb.Helper()
	head, err := file.Head(256)
	if err != nil {
		tb.Fatal(err)
	}
	return probe(file, head)
}

// Open probes a file in memory.
func Open(tb testing.TB, probe tensor.Probe, name string, data []byte) *tensor.Store {
	tb.Helper()
	return Probe(tb, probe, storagetest.Memory(tb, map[string][]byte{name: data}).File(name))
}

// Read returns the first elements of a tensor: all, if it is of a test's size.
func Read(tb testing.TB, t *tensor.Tensor) ([]float64, error) {
	tb.Helper()
	all, err := t.Select("", false)
	if err != nil {
		return nil, err
	}
	values, err := all.Preview(tb.Context(), 1<<16)
	if err != nil {
		return nil, err
	}
	floats := make([]float64, values.Len())
	tensor.Convert(floats, values.DType, values.Data)
	return floats, nil
}

// Want fails the test unless the store has this tensor.
func Want(tb testing.TB, store *tensor.Store, name string, dtype tensor.DType, shape []int64, values ...float64) {
	tb.Helper()
	t := store.Named(name)
	if t == nil {
		tb.Fatalf("no tensor %q (%v)", name, store.Damage)
	}
	got, err := Read(tb, t)
	if err != nil || t.DType != dtype || !slices.Equal(t.Shape, shape) || !slices.Equal(got, values) {
		tb.Errorf("%s: got %s %v %v (%v), want %s %v %v", name, t.TypeName(), t.Shape, got, err, dtype, shape, values)
	}
}

// WantError fails the test unless reading the named tensor, or failing that
// listing it, ends in an error with this text.
func WantError(tb testing.TB, store *tensor.Store, name, text string) {
	tb.Helper()
	err := store.Damage
	if t := store.Named(name); t != nil {
		_, err = Read(tb, t)
	}
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got error %v, want one with %q", err, text)
	}
}

// CutAtEveryByte checks that each tensor of a cut file is right or an error.
func CutAtEveryByte(t *testing.T, probe tensor.Probe, name string, data []byte) {
	t.Helper()
	whole := Open(t, probe, name, data)
	for n := range data {
		store := Open(t, probe, name, data[:n])
		if store == nil {
			continue
		}
		if len(store.Tensors) < len(whole.Tensors) && store.Damage == nil {
			t.Errorf("cut at %d: tensors are missing, with no damage reported", n)
		}
		for _, cut := range store.Tensors {
			want, _ := Read(t, whole.Named(cut.Name))
			if got, err := Read(t, cut); err == nil && !slices.Equal(got, want) {
				t.Errorf("cut at %d: %s is %v, want %v", n, cut.Name, got, want)
			}
		}
	}
}

// Fuzz checks that a tensor which can be read can also be folded, and that nothing panics.
func Fuzz(f *testing.F, probe tensor.Probe, name string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		store := Open(t, probe, name, data)
		if store == nil {
			return
		}
		for _, found := range store.Tensors {
			values, err := Read(t, found)
			if err != nil || found.Size() > 1<<16 {
				continue
			}
			if sum := fold(t, found)[tensor.Sum]; len(values) == 0 && sum != 0 {
				t.Errorf("the sum of nothing is %v", sum)
			}
		}
	})
}

func fold(t *testing.T, found *tensor.Tensor) map[tensor.Op]float64 {
	t.Helper()
	all, err := found.Select("", false)
	if err != nil {
		t.Fatal(err)
	}
	ops, _ := tensor.ParseOps(nil)
	folded, err := all.Fold(t.Context(), ops)
	if err != nil {
		t.Fatal(err)
	}
	results := map[tensor.Op]float64{}
	for op, values := range folded.Results {
		for block := range tensor.Blocks[float64](values) {
			results[op] = block[0]
		}
	}
	return results
}

// Corpus compares the real files in a folder with what their own libraries read.
func Corpus(t *testing.T, probe tensor.Probe, folder string) {
	t.Helper()
	var expected struct {
		Tensors []struct {
			Path, Name, DType          string
			Shape                      []int64
			Sum, Min, Max, ArgMax, Std float64
		}
	}
	data, err := os.ReadFile(storagetest.Corpus(t, "expected.json"))
	if err == nil {
		err = json.Unmarshal(data, &expected)
	}
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, want := range expected.Tensors {
		if !strings.HasPrefix(want.Path, folder+"/") {
			continue
		}
		file, _ := storagetest.Locate(t, storagetest.Corpus(t, want.Path))
		found := Probe(t, probe, file).Named(want.Name)
		if found == nil || found.TypeName() != want.DType || !slices.Equal(found.Shape, want.Shape) {
			t.Fatalf("%s: got %+v, want %+v", want.Path, found, want)
		}
		got := fold(t, found)
		for op, value := range map[tensor.Op]float64{
			tensor.Sum: want.Sum, tensor.Min: want.Min, tensor.Max: want.Max, tensor.ArgMax: want.ArgMax, tensor.Std: want.Std,
		} {
			if !(math.Abs(got[op]-value) <= 1e-12*max(math.Abs(value), 1)) {
				t.Errorf("%s %s: %s is %v, want %v", want.Path, want.Name, op, got[op], value)
			}
		}
		checked++
	}
	if checked == 0 {
		t.Errorf("nothing is expected of %s", folder)
	}
}
