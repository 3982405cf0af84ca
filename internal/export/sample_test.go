package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/tensor"
)

func TestUnreadStretchHasTheSameJSON(tb *testing.T) {
	tokenization := spacedTokenization(tb)
	rapid.Check(tb, func(t *rapid.T) {
		ids := [][]int64{rapid.SliceOfN(rapid.Int64Range(0, 6), 0, 60).Draw(t, "ids")}
		shard := datasettest.Shard(tb, tensor.Int32, 0, ids)
		shard.Labels = datasettest.Column(tb, tensor.Int32, ids)
		d, include := dataset.New([]*dataset.Shard{shard}, tokenization), rapid.Make[Include]().Draw(t, "include")
		unread := d.Find(0, rapid.Int64Range(0, 60).Draw(t, "start"), rapid.Int64Range(0, 60).Draw(t, "max_len"))
		read := []dataset.Sample{unread}
		if err := new(dataset.Reader).Read(read, include.Extras()); err != nil {
			t.Fatal(err)
		}
		var got, want bytes.Buffer
		windowed, whole := Encoder{out: &got}, Encoder{out: &want}
		windowed.longSample(d, readWindows(t.Context(), d, &unread, 8), include, []Member{Number("end", 1)})
		whole.Sample(d, &read[0], include, Number("end", 1))
		if err := errors.Join(windowed.Flush(), whole.Flush()); err != nil || got.String() != want.String() || !json.Valid(got.Bytes()) {
			t.Fatalf("got %s, %v\nwant %s", &got, err, &want)
		}
	})
}

func TestNumbersAreSpelledAsStrconvDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOf(rapid.OneOf(rapid.Int64(), rapid.Int64Range(-101, 1<<19), rapid.Int64Range(0, 1<<36))).Draw(t, "numbers")
		var e Encoder
		want, _ := json.Marshal(append([]int64{}, numbers...))
		e.IDs(numbers, false)
		for _, n := range numbers {
			e.Int(n)
			want = strconv.AppendInt(want, n, 10)
		}
		if !bytes.Equal(e.buf, want) {
			t.Fatalf("got %s, want %s", e.buf, want)
		}
	})
}
