package api

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset/datasettest"
	"laltweb/internal/npy"
	"laltweb/internal/order"
	"laltweb/internal/query"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

// junkSample is the one sample of web_1 that a finding names.
const junkSample = 7

// runFiles has two Megatron pairs that would be shards of one dataset, flat files with a gap in their numbers, and a log with a spike.
func runFiles() files {
	random, content := rand.New(rand.NewPCG(1, 2)), files{"loss.csv": []byte("step,loss\n")}
	for _, name := range []string{"web_0", "web_1"} {
		var lengths, starts, documents []int64
		for i := range 60 {
			text := make([]int64, 20+random.IntN(40))
			for j := range text {
				text[j] = int64('a' + random.IntN(26))
			}
			if name == "web_1" && i == junkSample {
				text = slices.Repeat([]int64{'!'}, 150)
			}
			lengths, starts, documents = append(lengths, int64(len(text))), append(starts, int64(len(content[name+".bin"]))), append(documents, int64(i))
			content[name+".bin"] = append(content[name+".bin"], datasettest.Encode(tensor.Uint16, text...)...)
		}
		content[name+".idx"] = slices.Concat([]byte("MMIDIDX\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x08"), datasettest.Encode(tensor.Int64, 60, 61),
			datasettest.Encode(tensor.Int32, lengths...), datasettest.Encode(tensor.Int64, slices.Concat(starts, documents, []int64{60})...))
	}
	content["flat/part-0.npy"], content["flat/part-2.npy"] = content["web_0.bin"], content["web_1.bin"]
	for step := 1; step <= 30; step++ {
		content["loss.csv"] = fmt.Appendf(content["loss.csv"], "%d,%d\n", step, map[bool]int{false: 3, true: 9}[step == 20])
	}
	return content
}

const runTables = `
[runs.blend]
trainer = "megatron"
log = "%[1]sloss.csv"
data_path = [3, "%[1]sweb_0", 1, "%[1]sweb_1"]
flags = """--split 100,0,0 --seq-length 16 --train-iters 100 --lr 3e-4 \
  --global-batch-size 8 --micro-batch-size 2 --data-parallel-size 2"""

[runs.flat]
trainer = "olmo"
data.paths = ["%[1]sflat/part-2.npy", "%[1]sflat/part-0.npy"]
model.max_sequence_length = 40
global_train_batch_size = 4
max_duration = "1ep"
`

// serveRuns serves only what the config's runs read. Prefix is where its paths start.
func serveRuns(t *testing.T, content files, prefix string, oldAndNew ...string) *site {
	t.Helper()
	content["runs.toml"] = []byte(strings.NewReplacer(oldAndNew...).Replace(fmt.Sprintf(runTables, prefix)))
	return serveFiles(t, content, withByteTokenizer, func(c *catalog.Options, _ *Options) {
		config := filepath.Join(c.Sources[0].Path, "runs.toml")
		if c.Sources = nil; c.ReadConfig(config) != nil {
			t.Fatal(c.ReadConfig(config))
		}
	})
}

type stepReply struct {
	Total int
	Rows  []struct {
		Row, Micro, Rank int
		Dataset, Text    string
		Tokens           []int64
		Pieces           []struct {
			order.Piece
			Findings []string
			Source   struct{ Shard string }
		}
	}
}

func stepOf(s *site, run string, step int64, parameters string) stepReply {
	s.Helper()
	return fetch[stepReply](s, fmt.Sprintf("/api/v1/runs/%s/steps/%d?%s", run, step, parameters))
}

func TestARunsSourcesAreDatasetsThatItsPiecesPointInto(t *testing.T) {
	t.Run("local", func(t *testing.T) { checkPieces(serveRuns(t, runFiles(), "")) })
	t.Run("in a bucket", func(t *testing.T) {
		bucket := s3test.New(t, "private")
		bucket.Put(runFiles())
		s := serveRuns(t, files{}, strings.TrimSuffix(bucket.URL, "/")+"/")
		if checkPieces(s); fetch[query.Timeline](s, "/api/v1/runs/blend/timeline").TotalSpikes != 1 {
			t.Error("the log was not read")
		}
	})
}

func checkPieces(s *site) {
	runs := fetch[struct{ Runs []query.RunSummary }](s, "/api/v1/runs").Runs
	var sources []string
	for _, source := range slices.Concat(runs[0].Sources, runs[1].Sources) {
		stats := fetch[catalog.Stats](s, source.Dataset)
		sources = append(sources, fmt.Sprint(source.Dataset, " ", stats.State, " ", *source.Weight))
		if *source.Epochs != float64(*source.Tokens)/float64(*stats.Tokens) {
			s.Errorf("%s has %v epochs", source.Dataset, *source.Epochs)
		}
	}
	if got := strings.Join(sources, ", "); got != "web_0 ready 0.75, web_1 ready 0.25, flat ready 1" || *runs[0].Sources[1].Tokens != 200*16 {
		s.Errorf("the sources are %s", got)
	}
	for _, run := range runs {
		for _, row := range stepOf(s, run.Name, *run.Steps, "include=text").Rows {
			var tokens []int64
			for _, p := range row.Pieces {
				tokens = append(tokens, fetch[struct{ Tokens []int64 }](s, fmt.Sprintf("%s/samples/%d", row.Dataset, p.Index)).Tokens[p.Start:p.End]...)
				seen := fetch[struct{ Steps []int64 }](s, fmt.Sprintf("/api/v1/runs/%s/seen?dataset=%s&index=%d", run.Name, row.Dataset, p.Index))
				if !slices.Contains(seen.Steps, *run.Steps) {
					s.Errorf("%s: %v is seen only at %v", run.Name, p, seen.Steps)
				}
			}
			if !slices.Equal(row.Tokens, tokens) || !slices.Equal(idsOf(row.Text), tokens) {
				s.Errorf("%s: %+v is not %v", run.Name, row, tokens)
			}
		}
	}
}

func TestAStepInPartsAndAsAMatrix(t *testing.T) {
	s := serveRuns(t, runFiles(), "")
	whole, part := stepOf(s, "blend", 3, ""), stepOf(s, "blend", 3, "offset=6&limit=1&max_len=5&include=source,measures,examples")
	if row := part.Rows[0]; part.Total != 8 || len(part.Rows) != 1 || row.Row != 6 || row.Micro != 1 || row.Rank != 1 ||
		!slices.Equal(row.Tokens, whole.Rows[6].Tokens[:5]) || row.Pieces[0].Piece != whole.Rows[6].Pieces[0].Piece || row.Pieces[0].Source.Shard != row.Dataset+".bin" {
		t.Errorf("%+v", part)
	}
	want := npy.AppendHeader(nil, tensor.Int32, 8, 17)
	for _, row := range whole.Rows {
		want = append(want, datasettest.Encode(tensor.Int32, row.Tokens...)...)
	}
	if !bytes.Equal(s.get("/api/v1/runs/blend/steps/3?format=npy").body, want) || !bytes.Contains(s.get("/api/v1/runs/blend/steps/3?format=npz").body, want) {
		t.Error("the matrix differs from the JSON")
	}
}

func TestALargeStepIsReadInChunks(t *testing.T) {
	s := serveRuns(t, runFiles(), "", "--global-batch-size 8", "--global-batch-size 12000", "--train-iters 100", "--train-iters 1")
	whole := stepOf(s, "blend", 1, "").Rows
	for offset := 0; offset < 12000; offset += 1500 {
		if part := stepOf(s, "blend", 1, fmt.Sprint("limit=50&offset=", offset)).Rows; !reflect.DeepEqual(part, whole[offset:offset+50]) {
			t.Errorf("the rows from %d on differ", offset)
		}
	}
}

func TestFromASpikeToTheRowsBehindIt(t *testing.T) {
	s := serveRuns(t, runFiles(), "")
	timeline := fetch[query.Timeline](s, "/api/v1/runs/blend/timeline?bins=100")
	if len(timeline.Spikes) != 1 || timeline.Spikes[0].Step != 20 || *timeline.Bins[19].Loss != 9 || timeline.Bins[30].Loss != nil {
		t.Errorf("%+v", timeline.Spikes)
	}
	seen := fetch[struct{ Steps []int64 }](s, fmt.Sprint("/api/v1/runs/blend/seen?dataset=web_1&index=", junkSample)).Steps
	var worst query.TimelineBin
	for _, bin := range timeline.Bins {
		if junk := bin.Findings["repeated_run"]; bin.Sources["web_0"]+bin.Sources["web_1"] != 8*16 || junk > 0 && !slices.Contains(seen, bin.FirstStep) {
			t.Errorf("%+v", bin)
		} else if junk > worst.Findings["repeated_run"] {
			worst = bin
		}
	}
	first := stepOf(s, "blend", worst.FirstStep, "sort=unusual&include=findings&limit=1").Rows[0]
	if piece := first.Pieces[0]; first.Dataset != "web_1" || piece.Index != junkSample || !slices.Contains(piece.Findings, "repeated_run") {
		t.Errorf("the most unusual row of step %d is %+v", worst.FirstStep, first)
	}

	storagetest.Write(t, s.dir, files{"loss.csv": []byte("step,loss\n31,4\n32,6\n33,nan\n900,1\n")})
	timeline = fetch[query.Timeline](s, "/api/v1/runs/blend/timeline?steps=31..40&bins=2&findings=false")
	if bin := timeline.Bins[0]; bin.LastStep != 35 || *bin.Loss != 5 || *bin.PeakStep != 32 || bin.Flagged != nil || timeline.Spikes[0].Loss != nil || len(timeline.Assumed) != 1 {
		t.Errorf("after the log changed: %+v", timeline)
	}
}

func TestTheLogOfTheSettingsHasTheLossesToo(t *testing.T) {
	content := runFiles()
	content["train.log"] = []byte("  seed ........ 7\n")
	s := serveRuns(t, content, "", `log = "loss.csv"`, `from = "train.log"`)
	if timeline := fetch[query.Timeline](s, "/api/v1/runs/blend/timeline"); timeline.Log != nil || len(timeline.Assumed) > 0 {
		t.Errorf("before the first step: %v, %v", timeline.Log, timeline.Assumed)
	}
	storagetest.Write(t, s.dir, files{"train.log": append(content["train.log"], " iteration  1/  500 | lm loss: 1.1E+01 | loss scale: 1.0 |\n"...)})
	if timeline := fetch[query.Timeline](s, "/api/v1/runs/blend/timeline"); *timeline.Bins[0].Loss != 11 || !strings.Contains(timeline.Assumed[0], "plans 500 steps") {
		t.Errorf("after it: %+v, %v", timeline.Bins[0], timeline.Assumed)
	}
}

func TestRunProblems(t *testing.T) {
	s := serveRuns(t, runFiles(), "")
	const blend = "/api/v1/runs/blend"
	s.wantProblem("/api/v1/runs/other", 404, `no run "other"`)
	s.wantProblem(blend+"/steps/0", 404, "steps are 1 to 100")
	s.wantProblem(blend+"/steps/101", 404, "there is no step 101")
	s.wantProblem(blend+"/steps/x", 400, "whole number")
	s.wantProblem(blend+"/steps/1?include=all", 400, "findings")
	s.wantProblem(blend+"/seen?index=1", 400, "name the dataset")
	s.wantProblem(blend+"/seen?dataset=flat&index=1", 404, "not among the sources")
	s.wantProblem(blend+"/seen?dataset=web_0&index=60", 404, "no sample 60")
	s.wantProblem(blend+"/timeline?steps=9..3", 400, "steps is 9..3")
	s.wantProblem(blend+"/timeline?steps=101..", 404, "no step 101")
	storagetest.Write(t, s.dir, files{"loss.csv": []byte("step,loss\n1,high\n")})
	s.wantProblem(blend+"/timeline", 422, "loss.csv: line 2")
}

func TestARunFollowsItsSources(t *testing.T) {
	content := runFiles()
	s := serveRuns(t, content, "")
	const step = "/api/v1/runs/blend/steps/1"
	before := s.get(step)
	storagetest.Write(t, s.dir, files{"web_1.bin": content["web_1.bin"][:1000]})
	s.wantProblem(step, 422, "web_1.bin is damaged")
	if runs := fetch[struct{ Runs []query.RunSummary }](s, "/api/v1/runs").Runs; runs[0].State != "failed" || runs[1].State != "ready" {
		t.Errorf("%+v", runs)
	}
	if err := os.Remove(filepath.Join(s.dir, "web_1.idx")); err != nil {
		t.Fatal(err)
	}
	s.eventually("the missing index is named", func() bool { return bytes.Contains(s.get(step).body, []byte("web_1.idx: no such file")) })
	storagetest.Write(t, s.dir, files{"web_1.bin": content["web_1.bin"], "web_1.idx": content["web_1.idx"]})
	s.eventually("the run is back", func() bool { return bytes.Equal(s.get(step).body, before.body) })
}

func TestAFaultyRunStopsTheStart(t *testing.T) {
	dir := t.TempDir()
	storagetest.Write(t, dir, runFiles())
	for _, test := range [][3]string{
		{"--lr 3e-4", "--fim-data", "run blend: fim_data is set"},
		{"web_1", "web_9", "web_9.idx: no such file"},
		{"loss.csv", "lost.csv", "lost.csv: no such file"},
		{`trainer = "olmo"`, "", "[runs.flat]: trainer is missing"},
	} {
		storagetest.Write(t, dir, files{"runs.toml": []byte(strings.Replace(fmt.Sprintf(runTables, ""), test[0], test[1], 1))})
		var options catalog.Options
		err := options.ReadConfig(filepath.Join(dir, "runs.toml"))
		if err == nil {
			_, err = catalog.Open(t.Context(), options)
		}
		if err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("got %v, want %q", err, test[2])
		}
	}
}
