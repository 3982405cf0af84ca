package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for _, written := range []any{1000, int64(1000), 1000.0, "1000", " 1000 ", "1_000", "1e3", []any{"1000"}} {
		s := New()
		s.AddTable(map[string]any{"Train-Iters": written})
		if got := s.Get("train_iters").Count(); got != 1000 || s.Err() != nil {
			t.Errorf("%#v gives %d, %v", written, got, s.Err())
		}
	}
	for _, written := range []any{"1,000", 1000.5, "1k", 0, true, "1 2", "nan"} {
		s := New()
		s.AddTable(map[string]any{"train_iters": written})
		if s.Get("train_iters").Count(); s.Err() == nil || !strings.Contains(s.Err().Error(), "train_iters is") {
			t.Errorf("%#v gives %v", written, s.Err())
		}
	}
}

func TestTheLastLayerWinsUnderAnyName(t *testing.T) {
	s := New()
	if err := s.AddFile("a.yaml", strings.NewReader("seed: 1\nsize: 2\nlimit: 5\ndata: {seed: null, size: 3}")); err != nil {
		t.Fatal(err)
	}
	s.AddFlags(ParseFlags([]string{"--size", "4", "--limit", "None"}))
	if got := fmt.Sprint(s.Get("data.seed", "seed").Count(), s.Get("data.size", "size").Count(), s.Get("limit").None()); got != "1 4 true" {
		t.Error(got)
	}
}

func TestMisspellings(t *testing.T) {
	for name, want := range map[string]bool{"seqlength": true, "sqe_length": true, "seq_lengt": true, "seq_lengths": true, "seq_len": false, "lr": false} {
		s := New()
		s.AddTable(map[string]any{name: 1})
		s.Get("seq_length")
		if unused, err := s.Unused(); (err != nil) != want || !want && len(unused) != 1 {
			t.Errorf("%s: %v, %v", name, unused, err)
		}
	}
}

func TestVersions(t *testing.T) {
	for written, want := range map[any]Version{"0.10": {0, 10}, 0.9: {0, 9}, "core_v0.9.0": {0, 9}, "v1.0": {1, 0}, 1.0: {1, 0}, "1.10.0.dev0": {1, 10}, "main": Newest} {
		s := New()
		s.AddTable(map[string]any{"version": written})
		if got := s.Get("version").Version(); got != want || s.Err() != nil {
			t.Errorf("%v gives %v, %v", written, got, s.Err())
		}
	}
}

func TestFlags(t *testing.T) {
	flags := ParseFlags(SplitCommand("A=1 torchrun --standalone train.py a.yml --on --lr -1 \\\n --split='9, 1' --paths x \"y z\" --vocab v.json # --off"))
	if got, want := fmt.Sprint(flags), "{map[lr:-1 on:true paths:[x y z] split:9, 1 standalone:true vocab:v.json] [train.py a.yml]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPythonThatIsNoLiteralFailsOnlyWhenRead(t *testing.T) {
	s := New()
	if err := s.AddFile("a.py", strings.NewReader("import time\nname = 'a' + str(time.time())\nsize = 5 * 8 # of #1\nsteps = 9\nif size:\n    steps = 3\nn = 2\nn += 1\n")); err != nil {
		t.Fatal(err)
	}
	if s.Get("size").Count() != 40 || s.Err() != nil {
		t.Error(s.Err())
	}
	for _, name := range []string{"steps", "n"} {
		if !strings.HasPrefix(s.Get(name).Text(), "set by code") {
			t.Errorf("%s is %s", name, s.Get(name).Text())
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("seed: [1, {a: 2}]\n")
	f.Add("seed = 2 * 3\n")
	f.Add("  seed ........ ['1', None]\n")
	f.Add("--seed={'a': 1} b.yml \"")
	f.Fuzz(func(_ *testing.T, text string) {
		s := New()
		for _, name := range []string{"a.yml", "a.py", "a.log"} {
			_ = s.AddFile(name, strings.NewReader(text))
			s.Get("seed").Count()
		}
		s.AddFlags(ParseFlags(SplitCommand(text)))
		s.Get("seed").Version()
		s.Refuse("", "seed")
	})
}
