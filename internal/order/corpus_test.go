package order_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"laltweb/internal/order"
	"laltweb/internal/storage/storagetest"
)

// A recording is a run of the trainer's own code. Its steps count from 0.
type recording struct {
	Name, Trainer string
	Settings      table
	Derived       struct {
		CacheFiles []string `json:"cache_files"`
	}
	Total int64  `json:"total_steps"`
	Hash  string `json:"run_sha256"`
	Steps []struct {
		Step int64
		Hash string `json:"sha256"`
		Rows []recordedRow
	}
	Seen []struct {
		Dataset  string
		Document int64
		Steps    []int64
	}
}

// A recordedRow has no pieces in a flat file. Its offset is left out, as where
// nanoGPT evaluates, the one recorded is that of the last validation batch.
type recordedRow struct {
	Micro, Rank int
	Dataset     string
	Pieces      [][3]int64
	Length      int
	First8      []int64
}

func TestRecordedRuns(t *testing.T) {
	path := storagetest.Corpus(t, "../cases/order/cases.json")
	data, err := os.ReadFile(path)
	var recordings []recording
	if err != nil || json.Unmarshal(data, &recordings) != nil || len(recordings) == 0 {
		t.Fatal("no recordings:", err)
	}
	for _, r := range recordings {
		spec := order.Spec{Trainer: r.Trainer, Table: r.Settings, Folder: filepath.Dir(path)}
		t.Run(r.Name, func(t *testing.T) {
			run := mustReplay(t, spec)
			r.check(t, run)
			if notes := strings.Join(run.Assumed, "\n"); r.Derived.CacheFiles != nil && (!strings.Contains(notes, "match the settings") || strings.Contains(notes, "disagree")) {
				t.Errorf("the cache was not used: %s", notes)
			}
		})
		t.Run(r.Name+" without the cache", func(t *testing.T) { r.check(t, mustReplay(t, spec, withoutCache)) })
	}
}

func (r recording) check(t *testing.T, run *order.Run) {
	if run.Steps != r.Total {
		t.Fatalf("%d steps, want %d", run.Steps, r.Total)
	}
	if got := hashSteps(t, run, run.First, run.Last()); got != r.Hash {
		t.Errorf("the run's hash is %s, want %s", got, r.Hash)
	}
	for _, step := range r.Steps {
		number := run.First + step.Step
		var rows []recordedRow
		for _, row := range run.Step(number) {
			rows = append(rows, asRecorded(t, run, row, step.Rows[0].Pieces == nil))
		}
		if diff := cmp.Diff(step.Rows, rows); diff != "" || hashSteps(t, run, number, number) != step.Hash {
			t.Errorf("step %d differs: %s", number, diff)
		}
	}
	for _, seen := range r.Seen {
		source := slices.IndexFunc(run.Sources, func(s order.Source) bool { return s.Name == seen.Dataset })
		steps, err := run.Seen(t.Context(), source, seen.Document, nil)
		for i := range steps {
			steps[i] -= run.First
		}
		if err != nil || !slices.Equal(steps, seen.Steps) {
			t.Errorf("%s %d is seen at %v (%v), want %v", seen.Dataset, seen.Document, steps, err, seen.Steps)
		}
	}
}

func asRecorded(t *testing.T, run *order.Run, row order.Row, flat bool) recordedRow {
	tokens := tokensOf(t, run, row)
	recorded := recordedRow{row.Micro, row.Rank, run.Sources[row.Source].Name, nil, len(tokens), tokens[:min(8, len(tokens))]}
	if flat {
		return recorded
	}
	for _, piece := range row.Pieces {
		recorded.Pieces = append(recorded.Pieces, [3]int64{piece.Index, piece.Start, piece.End})
	}
	return recorded
}

// hashSteps hashes each row as decimal ids, joined by spaces and followed by a newline.
func hashSteps(t *testing.T, run *order.Run, first, last int64) string {
	hash := sha256.New()
	for step := first; step <= last; step++ {
		for _, row := range run.Step(step) {
			_, _ = io.WriteString(hash, strings.Trim(fmt.Sprint(tokensOf(t, run, row)), "[]")+"\n")
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
