package jsonl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"laltweb/internal/dataset"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/format/formattest"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

const (
	first  = `{"input_ids":[1,529,2],"labels":[-100,529,2],"source":"web"}`
	second = `{"labels": [7], "note": {"a": ["]", "\"input_ids\":[5]"]}, "input_ids": [7]}`
	sound  = first + "\n" + second + "\n"
)

var (
	ids    = [][]int64{{1, 529, 2}, {7}}
	labels = [][]int64{{-100, 529, 2}, {7}}
)

func gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func zstdPacked(text string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	return string(w.EncodeAll([]byte(text), nil))
}

// file is a case that gives the sound samples, and a problem if there is one.
func file(name, text, problem string) formattest.Case {
	return formattest.Case{Files: formattest.Files{name: []byte(text)}, Open: name, Want: ids, Labels: labels, Problem: problem}
}

func between(line, problem string) formattest.Case {
	return file("a.jsonl", first+"\n\n"+line+"\n"+second, "line 3 is left out: "+problem)
}

func only(text string, want, labels [][]int64) formattest.Case {
	return formattest.Case{Files: formattest.Files{"a.jsonl": []byte(text)}, Open: "a.jsonl", Want: want, Labels: labels}
}

func refused(name, text, err string) formattest.Case {
	return formattest.Case{Files: formattest.Files{name: []byte(text)}, Open: name, Err: err}
}

func TestFiles(t *testing.T) {
	formattest.Run(t, Probe, map[string]formattest.Case{
		"plain":                 file("a.jsonl", sound, ""),
		"as Windows saves it":   file("A.NDJSON", "\uFEFF \r\n"+first+"\r\n\r\n\t"+second+" \r\n\r\n", ""),
		"joined with cat":       file("a.jsonl", "\uFEFF"+first+"\n\uFEFF"+second, ""),
		"named .json":           file("a.json", sound, ""),
		"named anything":        file("a.txt", sound, ""),
		"gzip, in two members":  file("a.jsonl.gz", gzipped("\uFEFF"+sound[:20])+gzipped(sound[20:]), ""),
		"zstd":                  file("a.json.zst", zstdPacked(sound), ""),
		"zstd as pzstd writes":  file("a.jsonl.zstd", "\x50\x2a\x4d\x18\x00\x00\x00\x00"+zstdPacked(sound), ""),
		"unpacked, not renamed": file("a.jsonl.gz", sound, ""),
		"no lines":              only("\n", nil, nil),
		"an export":             only(`{"index":0,"length":2,"tokens":[4,5],"labels":null}`, [][]int64{{4, 5}}, nil),
		"null and empty":        only(`{"input_ids":null}`+"\n"+`{"input_ids":[]}`+"\n"+`{"input_ids":[ 3 ]}`, [][]int64{{}, {}, {3}}, nil),
		"a mask of any numbers": only(`{"input_ids":[4,5,6],"completion_mask":[false,1.0,true],"loss":NaN}`, [][]int64{{4, 5, 6}}, [][]int64{{-100, 5, 6}}),
		"uint64":                only(`{"tokens":[18446744073709551615,123456789012]}`, [][]int64{{-1, 123456789012}}, nil),

		"cut in the middle": between(first[:20], "it ends after 20 bytes, where JSON needs a value"),
		"not JSON":          between(`{'input_ids': [1]}`, "it is not JSON at byte 1, which should be a key in double quotes"),
		"two on a line":     between(first+first, "it is not JSON at byte 60"),
		"no object":         between(`[1,2]`, "it is not a JSON object"),
		"a run of zeros":    between(strings.Repeat("\x00", 3*longLine), "it is not a JSON object"),
		"no ids":            between(`{"text":"a"}`, `it has no "input_ids"`),
		"a null id":         between(`{"input_ids":[1,null]}`, `its "input_ids" is not a list of integers`),
		"a fraction":        between(`{"input_ids":[1.5]}`, `its "input_ids" is not a list of integers`),
		"text for labels":   between(`{"input_ids":[1],"labels":"a"}`, `its "labels" is not a list of numbers`),
		"ids twice":         between(`{"input_ids":[1],"input_ids":[2]}`, `it has "input_ids" twice`),
		"many bad lines":    file("a.jsonl", strings.Repeat("x\n", 12)+sound, "line 9, line 10, and 2 more"),
		"cut at the end":    file("a.jsonl", sound+first[:9], "line 3 is left out: it ends after 9 bytes"),
		"a cut archive":     file("a.jsonl.gz", gzipped(sound+first)+"\x1f\x8b", "nothing can be read from line 3 on: its compressed data is cut short"),

		"raw text":       refused("a.jsonl", `{"text":"a"}`, "probably not tokenized"),
		"floats":         refused("a.jsonl", `{"input_ids":[1.0,2.0]}`, "convert them to integers"),
		"pretty-printed": refused("a.jsonl", "{\n\"input_ids\": [1]\n}", "it needs one JSON object a line"),
		"an array":       refused("a.json", "["+first+"]", "one JSON array"),
		"UTF-16":         refused("a.jsonl", "\xff\xfe{\x00", "UTF-16"),
	})
}

func TestCutEverywhere(t *testing.T) {
	formattest.CutEverywhere(t, Probe, file("a.jsonl.gz", gzipped(sound), ""), "a.jsonl.gz")
	formattest.CutEverywhere(t, Probe, file("a.jsonl.zst", zstdPacked(sound), ""), "a.jsonl.zst")
	// A plain file that is cut between two lines is sound.
	for n := range len(sound) {
		whole := strings.Count(sound[:n+1], "\n")
		d, err := formattest.Open(t, Probe, formattest.Defaults(), storagetest.Memory(t, formattest.Files{"a.jsonl": []byte(sound[:n])}).File("a.jsonl"))
		if err != nil && whole == 0 {
			continue
		}
		betweenLines := n == 0 || sound[n] == '\n' || sound[n-1] == '\n'
		if err != nil || !slices.EqualFunc(datasettest.IDs(t, d), ids[:whole], slices.Equal) || betweenLines != (d.Shards[0].Problem == "") {
			t.Errorf("cut to %d bytes: %v", n, err)
		}
	}
}

func open(t *testing.T, text string) *dataset.Dataset {
	t.Helper()
	d, err := formattest.Open(t, Probe, formattest.Defaults(), storagetest.Memory(t, formattest.Files{"a.jsonl": []byte(text)}).File("a.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestAgreesWithALineByLineReadingHoweverItIsDivided(t *testing.T) {
	defer func(size int64) { stretchSize = size }(stretchSize)
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 60 {
		stretchSize = 1 + random.Int64N(300)
		text, wantLines, want, firstBad := first+"\n", []string{first}, ids[:1:1], 0
		for number := 2; number < random.IntN(40); number++ {
			row := make([]int64, random.IntN(1+random.IntN(60)))
			for i := range row {
				row[i] = random.Int64N(1<<random.IntN(40)) - 3
			}
			list, _ := json.Marshal(row)
			line := fmt.Sprintf(`{"text":%q,"input_ids":%s}`, strings.Repeat("a", random.IntN(50)), list)
			switch random.IntN(8) {
			case 0:
				line = ""
			case 1:
				if line = line[:1+random.IntN(len(line)-1)]; firstBad == 0 {
					firstBad = number
				}
			default:
				want, wantLines = append(want, row), append(wantLines, line)
			}
			text += line + []string{"\n", "\r\n"}[random.IntN(2)]
		}
		d := open(t, []string{text, gzipped(text), strings.TrimSpace(text)}[round%3])
		var lines []string
		err := d.Shards[0].Table.(dataset.LineTable).Lines(t.Context(), dataset.Run{End: d.Len()}, func(line []byte) error {
			lines = append(lines, string(line))
			return nil
		})
		if !slices.EqualFunc(datasettest.IDs(t, d), want, slices.Equal) || !slices.Equal(lines, wantLines) || err != nil {
			t.Fatalf("in stretches of %d, %q gives %q and %v", stretchSize, text, lines, err)
		}
		if problem := d.Shards[0].Problem; strings.HasPrefix(problem, fmt.Sprintf("line %d is", firstBad)) != (firstBad > 0) {
			t.Fatalf("line %d is the first bad one, but the problem is %q", firstBad, problem)
		}
	}
}

func TestALongRowIsReadInFragments(t *testing.T) {
	row := make([]int64, 200_000)
	for i := range row {
		row[i] = int64(i)
	}
	list, _ := json.Marshal(row)
	d := open(t, fmt.Sprintf(`{"tokens":[5]}`+"\n"+`{"tokens":%s,"more":[1,2]}`, list))
	if !slices.Equal(datasettest.IDs(t, d)[1], row) {
		t.Error("the row differs")
	}
	for _, start := range []int64{0, 1 << 14, 1<<16 - 1, 199_998} {
		samples := []dataset.Sample{d.Find(1, start, 2)}
		if err := new(dataset.Reader).Read(samples, dataset.Extras{}); err != nil || !slices.Equal(samples[0].Tokens, row[start:][:2]) {
			t.Errorf("from %d: %v, %v", start, samples[0].Tokens, err)
		}
	}
}

func TestOnlyAnUnfinishedLastLineIsExplainedByGrowth(t *testing.T) {
	for text, lasts := range map[string]bool{sound + first[:9]: false, sound + first[:9] + "\n": true} {
		if shard := open(t, text).Shards[0]; shard.Problem == "" || (shard.LastingProblem != "") != lasts {
			t.Errorf("%q has the problem %q, of which %q lasts", text, shard.Problem, shard.LastingProblem)
		}
	}
}

func TestLabelsThatStartLateAreNotLost(t *testing.T) {
	d := open(t, strings.Repeat(`{"input_ids":[1]}`+"\n", 2*sampleLines)+first)
	if shard := d.Shards[0]; shard.MaskName() != "labels" || len(shard.Faults) != 1 {
		t.Errorf("the mask is %q, and the faults %v", shard.MaskName(), shard.Faults)
	}
}

func TestOtherColumnsKeepTheirTypes(t *testing.T) {
	shard := open(t, sound+`{"input_ids":"bad","source":1}`).Shards[0]
	var got []string
	err := shard.Records(t.Context(), dataset.Run{End: 2}, nil, func(batch arrow.RecordBatch) error {
		for i := range int(batch.NumRows()) {
			got = append(got, string(dataset.AppendRowJSON(nil, batch, i)))
		}
		return nil
	})
	want := []string{
		`{"input_ids":[1,529,2],"labels":[-100,529,2],"source":"web","note":null}`,
		`{"input_ids":[7],"labels":[7],"source":null,"note":{"a":["]","\"input_ids\":[5]"]}}`,
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil || shard.DType != tensor.Int64 {
		t.Error(err, diff)
	}
}

func FuzzOpen(f *testing.F) {
	packed := `{"input_ids":[1,2,3],"loss_mask":[0.0,true,0],"seq_start_id":[0,2]}` + "\n"
	pair := `{"prompt_ids":[1],"chosen_ids":[2],"rejected_ids":[3,4]}`
	formattest.Fuzz(f, Probe, file("a.jsonl", sound, ""), file("a.jsonl", packed, ""), file("a.jsonl", pair, ""), file("a.jsonl.gz", gzipped(sound), ""))
}

// benchmarkFile has rows of 450 ids with labels and an attention mask, as Python's json writes them.
func benchmarkFile(b *testing.B) (path string, rows, size int64) {
	random := rand.New(rand.NewPCG(1, 1))
	var text bytes.Buffer
	for ; rows < 5000; rows++ {
		row := make([]int, 450)
		for i := range row {
			row[i] = random.IntN(1 << (4 + random.IntN(13)))
		}
		list := strings.ReplaceAll(fmt.Sprint(row), " ", ", ")
		fmt.Fprintf(&text, `{"input_ids": %s, "labels": %[1]s, "attention_mask": [%s1]}`+"\n", list, strings.Repeat("1, ", len(row)-1))
	}
	return storagetest.Folder(b, formattest.Files{"a.jsonl": text.Bytes()}).File("a.jsonl").Path(), rows, int64(text.Len())
}

func BenchmarkOpen(b *testing.B) {
	path, rows, size := benchmarkFile(b)
	b.SetBytes(size)
	formattest.BenchmarkOpen(b, Probe, formattest.Defaults(), path, rows)
}

func BenchmarkBatch(b *testing.B) {
	path, rows, _ := benchmarkFile(b)
	stored, _ := storagetest.Locate(b, path)
	d, err := formattest.Open(b, Probe, formattest.Defaults(), stored)
	reader, samples := new(dataset.Reader), make([]dataset.Sample, 64)
	for b.Loop() && err == nil {
		for i := range samples {
			samples[i] = d.Find(rand.Int64N(rows), 0, 512)
		}
		err = reader.Read(samples, dataset.Extras{})
	}
	if err != nil {
		b.Fatal(err)
	}
}
