package format_test

import (
	"bytes"
	"slices"
	"testing"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
)

func TestTablesInABucketReadAsLocalOnesDo(t *testing.T) {
	bucket := s3test.New(t, "private")
	columnsOf := func(d *dataset.Dataset) [][]byte {
		objects, err := dataset.OtherColumnsJSON(t.Context(), datasettest.Read(t, d))
		if err != nil {
			t.Fatal(err)
		}
		return objects
	}
	for _, name := range []string{"pyarrow.parquet", "stream.arrow", "feather.arrow", "polars.arrow"} {
		bucket.Put(map[string][]byte{name: readTestdata(t, name)})
		file, _ := storagetest.Locate(t, bucket.URL+"/"+name)
		d, err := formattest.Open(t, probeOf(name), formattest.Defaults(), file)
		if err != nil {
			t.Fatal(err)
		}
		if got := columnsOf(d); !slices.EqualFunc(got, columnsOf(openTestdata(t, name)), bytes.Equal) {
			t.Errorf("%s has the columns %s", name, got)
		}
		if got := datasettest.IDs(t, d); !slices.EqualFunc(got, writtenRows, slices.Equal) {
			t.Errorf("%s has the ids %v", name, got)
		}
	}
}
