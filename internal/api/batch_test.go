package api

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestBatchStepsCoverEachEpoch(t *testing.T) {
	s := serveFiles(t, smallSet)
	for query, want := range map[string][]int64{"": {0, 1, 2, 3, 4}, "&length=1..3": {0, 3, 4}} {
		steps := (len(want) + 1) / 2
		for epoch := range 2 {
			var got []int64
			for step := epoch * steps; step < (epoch+1)*steps; step++ {
				batch := fetch[sampleList](s, fmt.Sprintf("small/batch?size=2&seed=7&step=%d%s", step, query))
				if got = append(got, batch.indices()...); batch.Seed != 7 || batch.Step != int64(step) || batch.Epoch != int64(epoch) {
					t.Errorf("step %d: got %+v", step, batch)
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("epoch %d%s has %v", epoch, query, got)
			}
		}
	}
	s.wantJSON("small/batch?seed=1&length=99..", `{"seed":1,"step":0,"epoch":0,"samples":[]}`)
}

func TestBatchWithoutSeedCanBeRepeated(t *testing.T) {
	s := serveFiles(t, smallSet)
	first := fetch[sampleList](s, "small/batch")
	again := fetch[sampleList](s, fmt.Sprint("small/batch?seed=", first.Seed))
	if first.Seed >= 1<<53 || !slices.Equal(first.indices(), again.indices()) {
		t.Errorf("seed %d gave %v, then %v", first.Seed, first.indices(), again.indices())
	}
	if etag := s.get("small/batch").Header.Get("ETag"); etag != "" {
		t.Errorf("a random answer has the ETag %s", etag)
	}
}

func TestIndicesAsPeopleSendThem(t *testing.T) {
	s := serveFiles(t, smallSet)
	want := []int64{4, 0, 4}
	for _, query := range []string{
		"indices=4,0,4", "indices=4&indices=0&indices=4", "indices=[4,+0,+4]", "indices=[4+0+-1]", "indices[]=4&indices[]=0&indices[]=4.0",
	} {
		if got := fetch[sampleList](s, "small/batch?"+query).indices(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", query, got)
		}
	}
	var posted sampleList
	r := s.do(http.MethodPost, "small/batch", `{"indices": [4, 0, 4], "max_len": 1, "seed": null}`)
	if err := json.Unmarshal(r.body, &posted); err != nil || !slices.Equal(posted.indices(), want) || len(posted.Samples[0].Tokens) != 1 {
		t.Errorf("POST: got %s", r.body)
	}
	for body, status := range map[string]int{
		`{"indices": []}`: 200, ``: 200, `[1]`: 400, `{"size": {}}`: 400, `{"sise": 1}`: 400, `{} {}`: 400, `{"indices": [9]}`: 404,
		`{"indices": [` + strings.Repeat("0,", maxBatchSize) + `0]}`: 400,
	} {
		if r := s.do(http.MethodPost, "small/batch", body); r.StatusCode != status {
			t.Errorf("%.30s: got %s", body, r.body)
		}
	}
}

// wantArray checks a .npy file of int32 or int64.
func wantArray[T int32 | int64](t *testing.T, data []byte, shape string, want ...T) {
	t.Helper()
	start := 10 + int(binary.LittleEndian.Uint16(data[8:]))
	got := make([]T, (len(data)-start)/binary.Size(T(0)))
	_, _ = binary.Decode(data[start:], binary.LittleEndian, got)
	header := strings.ReplaceAll(string(data[:start]), " ", "")
	if !strings.Contains(header, fmt.Sprint("<i", binary.Size(T(0)))) || !strings.Contains(strings.ReplaceAll(header, ",)", ")"), shape) || !slices.Equal(got, want) {
		t.Errorf("got %q %v, want %s %v", header, got, shape, want)
	}
}

func TestBatchAsArrays(t *testing.T) {
	s := serveFiles(t, smallSet)
	wantArray[int32](t, s.get("small/batch?indices=0,3&format=npy").body, "(2,3)", 97, 98, 99, 120, 0, 0)
	wantArray[int32](t, s.get("small/batch?indices=0,3&format=npy&layout=time_major&pad_id=-1&pad_to_multiple_of=2").body,
		"(4,2)", 97, 120, 98, -1, 99, -1, -1, -1)
	wantArray[int32](t, s.get("small/batch?indices=1&format=npy").body, "(1,0)")
	if seed := s.get("small/batch?seed=12&format=npy").Header.Get("X-Seed"); seed != "12" {
		t.Errorf("X-Seed is %q", seed)
	}
	s.wantProblem("small/batch?format=npy&pad_to_multiple_of=16000000", 400, "max_len")

	npz := s.get("small/batch?indices=2,3&max_len=2&format=npz").body
	archive, err := zip.NewReader(bytes.NewReader(npz), int64(len(npz)))
	if err != nil || len(archive.File) != 4 {
		t.Fatal("not an archive of four arrays: ", err)
	}
	member := func(name string) []byte {
		data, err := fs.ReadFile(archive, name+".npy")
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	wantArray[int32](t, member("input_ids"), "(2,2)", 104, 101, 120, 0)
	wantArray[int32](t, member("attention_mask"), "(2,2)", 1, 1, 1, 0)
	wantArray[int64](t, member("lengths"), "(2)", 5, 1)
	wantArray[int64](t, member("indices"), "(2)", 2, 3)
}
