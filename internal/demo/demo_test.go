package demo_test

import (
	"slices"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/demo"
	"laltweb/internal/query"
)

func open(t *testing.T) (clean, faulty, chat *catalog.Entry) {
	t.Helper()
	c, err := catalog.Open(t.Context(), catalog.Options{Sources: []catalog.Source{{Path: "demo", Files: demo.Files}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	clean, faulty, chat = c.Lookup("demo"), c.Lookup("demo_planted_faults"), c.Lookup("demo_chat")
	if len(c.Entries()) != 3 || chat == nil || clean == nil || faulty == nil {
		t.Fatalf("found %d datasets, want demo, demo_planted_faults and demo_chat", len(c.Entries()))
	}
	return clean, faulty, chat
}

func TestOnlyThePlantedFaultsAreFound(t *testing.T) {
	clean, faulty, chat := open(t)
	planted := []string{
		"double_bos", "duplicate_sample", "empty_sample", "id_out_of_range", "length_cap",
		"missing_separator", "repeated_run", "special_as_text", "trailing_bytes",
	}
	for entry, want := range map[*catalog.Entry][]string{clean: nil, faulty: planted, chat: {"prompt_trained"}} {
		report, err := query.Findings(t.Context(), entry)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, finding := range report.Findings {
			got = append(got, finding.Code)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: found %v, want %v", entry.Name, got, want)
		}
	}
}

func TestSomeSamplesLeak(t *testing.T) {
	clean, faulty, _ := open(t)
	comparison, err := query.Compare(t.Context(), faulty, clean)
	if err != nil {
		t.Fatal(err)
	}
	if comparison.Samples.Len() != 12 {
		t.Errorf("%d samples are shared, want 12", comparison.Samples.Len())
	}
}
