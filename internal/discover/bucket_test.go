package discover

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/tensor"
)

func TestRowWiseFormatsOpenInABucketInFewRequests(t *testing.T) {
	const rows = 2000
	var want [][]int64
	var lines strings.Builder
	offsets, ids := []int64{rows, 4 * (rows + 2)}, []byte{}
	for i := range int64(rows) {
		want = append(want, []int64{i, i + 1})
		fmt.Fprintf(&lines, `{"tokens":[%d,%d]}`+"\n", i, i+1)
		offsets, ids = append(offsets, offsets[i+1]+8), append(ids, datasettest.Encode(tensor.Int32, i, i+1)...)
	}
	shard := append(datasettest.Encode(tensor.Uint32, offsets...), ids...)
	gzipped := func(data []byte) []byte {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = w.Write(data)
		_ = w.Close()
		return out.Bytes()
	}
	bucket := s3test.New(t, "private")
	bucket.Put(files{
		"plain.jsonl": []byte(lines.String()), "packed.jsonl.gz": gzipped([]byte(lines.String())),
		"lit/chunk-0-0.bin": shard, "mds/0/shard.00000.mds.gz": gzipped(shard),
		"lit/index.json": fmt.Appendf(nil, `{"chunks":[{"filename":"chunk-0-0.bin","chunk_size":%d}],
			"config":{"item_loader":"TokensLoader","data_format":["no_header_tensor:16"]}}`, rows),
		"mds/index.json": fmt.Appendf(nil, `{"shards":[{"format":"mds","samples":%d,"compression":"gz",
			"column_names":["tokens"],"column_encodings":["ndarray:int32:2"],"column_sizes":[8],
			"raw_data":{"basename":"0/shard.00000.mds"},"zip_data":{"basename":"0/shard.00000.mds.gz"}}]}`, rows),
	})
	found := run(t, Search{Sources: []Source{{Path: bucket.URL}}})
	if got := summary(found); got != "lit:1 mds:1 packed:1 plain:1" {
		t.Fatalf("found %s", got)
	}
	for _, g := range found.Groups {
		bucket.Requests.Store(0)
		if got := datasettest.IDs(t, openGroup(t, g)); !slices.EqualFunc(got, want, slices.Equal) || bucket.Requests.Load() > rows/100 {
			t.Errorf("%s has %d samples, after %d requests", g.Name, len(got), bucket.Requests.Load())
		}
	}
}
