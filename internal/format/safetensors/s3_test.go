package safetensors

import (
	"slices"
	"testing"

	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
	"laltweb/internal/tensor/tensortest"
)

func TestObjectsAreFetchedInFewRequestsAndOnlyWhereNeeded(t *testing.T) {
	const rows, cols = 4096, 1024
	values := make([]float32, rows*cols)
	for i := range values {
		values[i] = float32(i)
	}
	bucket := s3test.New(t, "private")
	bucket.Put(map[string][]byte{"m.safetensors": tensortest.Safetensors(tensortest.Array{Name: "w", Shape: []int64{rows, cols}, Values: values})})
	file, _ := storagetest.Locate(t, bucket.URL+"/m.safetensors")
	w := tensortest.Probe(t, Probe, file).Named("w")

	row, _ := w.Select("-1,2:", false)
	preview, err := row.Preview(t.Context(), 2)
	if err != nil || !slices.Equal(tensor.Cast[float32](preview.Data), values[(rows-1)*cols+2:][:2]) || bucket.Bytes.Load() > file.Size()/8 {
		t.Errorf("got %v after fetching %d bytes (%v)", preview.Data, bucket.Bytes.Load(), err)
	}

	bucket.Requests.Store(0)
	all, _ := w.Select("", false)
	folded, err := all.FoldAlong(t.Context(), []tensor.Op{tensor.Max}, 0)
	if err != nil || !slices.Equal(tensor.Cast[float32](folded.Results[tensor.Max].Data), values[(rows-1)*cols:]) || bucket.Requests.Load() > 16 {
		t.Errorf("wrong maxima, or too many requests: %d (%v)", bucket.Requests.Load(), err)
	}
}
