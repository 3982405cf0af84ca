package api

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/lalt/lalttest"
	"laltweb/internal/npy"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

func (s *site) hasMetric(line string) bool {
	return bytes.Contains(s.get("/metrics").body, []byte("laltweb_dataset_"+line+"\n"))
}

func TestFindingsStayCurrentInTheMetrics(t *testing.T) {
	const outOfRange = `findings{code="id_out_of_range",dataset="set",severity="error"} `
	cache := t.TempDir()
	shared := func(c *catalog.Options, _ *Options) { c.CacheDir = cache }
	s := serveFiles(t, files{"set.bin": lalttest.File(10, []int64{11}), "unasked.bin": lalttest.File(10, []int64{1})}, shared)
	s.findings("set")
	storagetest.Write(t, s.dir, files{"set.bin": lalttest.File(10, []int64{11}, []int64{12})})
	s.eventually("the change shows", func() bool {
		metrics := string(s.get("/metrics").body)
		if !strings.Contains(metrics, outOfRange) || strings.Contains(metrics, `dataset="unasked",severity`) {
			t.Fatalf("the metrics are %s", metrics)
		}
		return strings.Contains(metrics, outOfRange+"2\n")
	})

	s.catalog.Close()
	storagetest.Write(t, s.dir, files{"set.bin": lalttest.File(10, []int64{1})})
	restarted := servePath(t, s.dir, shared)
	restarted.eventually("a new server checks it", func() bool { return restarted.hasMetric(outOfRange + "0") })
}

func TestEverySampleOfAFindingHasItsPlace(t *testing.T) {
	var samples [][]int64
	for i := range 130 {
		samples = append(samples, append(slices.Repeat([]int64{1}, i%25), 10+int64(i%3)))
	}
	s := serveFiles(t, files{"set.bin": lalttest.File(10, slices.Concat(samples, samples)...)})
	type list struct {
		Samples []struct{ Index, Position, End, Original int64 }
	}
	outside, repeats := fetch[list](s, "set/samples?finding=id_out_of_range&sort=-length"), fetch[list](s, "set/samples?finding=duplicate_sample&offset=85")
	if len(outside.Samples) != 100 || len(repeats.Samples) != 100 {
		t.Fatalf("got %d and %d samples", len(outside.Samples), len(repeats.Samples))
	}
	for i, sample := range outside.Samples {
		if want := sample.Index % 130 % 25; sample.Position != want || sample.End != want+1 {
			t.Errorf("got %+v, want position %d", sample, want)
		}
		if repeat := repeats.Samples[i]; repeat.Original != repeat.Index%130%75 {
			t.Errorf("got %+v", repeat)
		}
	}
	if tokens := fetch[struct{ Total int }](s, "set/tokens?finding=id_out_of_range"); tokens.Total != 3 {
		t.Errorf("%d ids are out of range, want 3", tokens.Total)
	}
}

func TestAComparisonSaysWhatItCannotTell(t *testing.T) {
	stream := func(from int64) []byte {
		ids := make([]int64, 3000)
		for i := range ids {
			ids[i] = from + int64(i)
		}
		return append(npy.AppendHeader(nil, tensor.Uint16, int64(len(ids))), datasettest.Encode(tensor.Uint16, ids...)...)
	}
	whole := lalttest.File(10, []int64{1}, []int64{2}, []int64{3})
	s := serveFiles(t, files{"stream.npy": stream(0), "slice.npy": stream(7), "whole.bin": whole, "cut.bin": whole[:len(whole)-2]})
	type comparison struct {
		Shared   *int64 `json:"n_shared"`
		Note     string
		Next     string
		Examples []struct{ Index int64 }
	}
	if got := fetch[comparison](s, "stream/compare/slice"); got.Shared != nil || !strings.Contains(got.Note, "windows") {
		t.Errorf("two streams: %+v", got)
	}
	first := fetch[comparison](s, "whole/compare/cut?limit=1")
	if *first.Shared != 2 || !strings.Contains(first.Note, "cut is damaged") {
		t.Errorf("a cut file: %+v", first)
	}
	if second := fetch[comparison](s, "whole/compare/cut"+first.Next); len(second.Examples) != 1 || second.Examples[0].Index != 1 || second.Next != "" {
		t.Errorf("the second page: %+v", second)
	}
}
