package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"laltweb/internal/pythontest"
)

func TestTheTourCleansTheChatSet(t *testing.T) {
	var notebook struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source []string
		}
	}
	stored, err := os.ReadFile("../../examples/tour.ipynb")
	if err != nil || json.Unmarshal(stored, &notebook) != nil {
		t.Fatalf("the notebook cannot be read: %v", err)
	}
	var code strings.Builder
	for _, cell := range notebook.Cells {
		if cell.Type == "code" {
			code.WriteString(strings.Join(cell.Source, "") + "\n")
		}
	}

	tour := exec.CommandContext(t.Context(), pythontest.Path(t), "-c", code.String())
	inFolder(t, nil)
	page, _ := startServer(t)
	t.Setenv("LALTWEB_URL", "http://"+page.Host)
	out, err := tour.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "exclude=prompt_trained removes 5 samples") || !strings.Contains(string(out), "55 rows of") {
		t.Fatalf("%v:\n%s", err, out)
	}
	if code, out, _ := laltweb(t, "info", "clean.parquet"); code != 0 || !strings.Contains(out, "by labels") {
		t.Errorf("the cleaned set has lost its labels:\n%s", out)
	}
}
