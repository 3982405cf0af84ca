package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"laltweb/internal/format/lalt/lalttest"
)

// inRunFolder has ten rows that spell "row N", and a config with a run over them.
func inRunFolder(t *testing.T) {
	var rows [][]int64
	for i := range int64(10) {
		rows = append(rows, []int64{'r', 'o', 'w', ' ', '0' + i, '\x1b'})
	}
	inFolder(t, map[string][]byte{
		"rows.bin":  lalttest.File(256, rows...),
		"loss.csv":  []byte("step,loss\n1,2\n2,nan\n"),
		"runs.toml": []byte("[runs.sft]\ntrainer = 'hf-trainer'\ntrain_dataset = 'rows.bin'\nper_device_train_batch_size = 4\nseed = 1\nlog = 'loss.csv'\n"),
	})
}

// With seed 0, torch.randperm(10) is 4 1 7 5 3 9 0 8 6 2.
var launchFlags = strings.Fields("-- run.py --train_file rows.bin --seed 0 --per_device_train_batch_size 4 --num_train_epochs 1 --report_to a,b --bf16")

func TestReplay(t *testing.T) {
	inRunFolder(t)
	for command, want := range map[string]string{
		"hf-trainer --step 3 --tokenizer bytes": "row 0, micro-batch 0, rank 0: rows 6[0:6]\nrow 6",
		"hf-trainer --step 1 --limit 1":         "rows 4[0:6]\n114 111 119 32 52 27\n\nStep 1: 1 of 4 rows shown.",
		"hf-trainer --step 1 --unusual":         "could not run",
		"hf-trainer --seen 9":                   "2\n",
		"hf-trainer --seen rows:2 --json":       `{"steps":[3]}`,
		"hf-trainer":                            "steps 1 to 3, 60 tokens",
		"sft --config runs.toml --seen 9":       "2\n",
		"sft --config runs.toml":                "loss.csv has 1 spike\n  step 2: loss NaN",
	} {
		code, stdout, stderr := laltweb(t, append(strings.Fields("replay "+command), launchFlags...)...)
		if code != 0 || !strings.Contains(stdout, want) || strings.Contains(stdout, "\x1b") {
			t.Errorf("%s: exit %d, %q, %s; want %q", command, code, stdout, stderr, want)
		}
	}
}

func TestReplayPrintsTheJSONOfTheAPI(t *testing.T) {
	inRunFolder(t)
	_, stdout, _ := laltweb(t, strings.Fields("replay sft --config runs.toml --step 2 --json --include findings")...)
	page, _ := startServer(t, "--config", "runs.toml")
	var printed, served struct{ Rows []any }
	if json.Unmarshal([]byte(stdout), &printed) != nil || json.Unmarshal(httpGet(t, page, "/api/v1/runs/sft/steps/2?include=findings"), &served) != nil ||
		len(printed.Rows) != 4 || fmt.Sprint(printed) != fmt.Sprint(served) {
		t.Errorf("printed %s, but served %v", stdout, served)
	}
}

func TestReplayRefuses(t *testing.T) {
	inRunFolder(t)
	for command, want := range map[string]string{
		"hf-trainer --step 4":                 "there is no step 4",
		"hf-trainer --seen 10":                "no sample 10",
		"hf-trainer --limit 1":                "give --step",
		"hf-trainer --trainer-version 4.45.2": "before 4.46",
		"lalmodel":                            "clock",
		"megatron":                            "seq_length is missing",
	} {
		if code, _, stderr := laltweb(t, append(strings.Fields("replay "+command), launchFlags...)...); code != exitUsage || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d, %s; want %q", command, code, stderr, want)
		}
	}
}
