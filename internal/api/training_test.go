package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"laltweb/internal/catalog"
	"laltweb/internal/storage/s3test"
	"laltweb/internal/storage/storagetest"
)

type roleCount struct {
	Turns, Tokens int64
	Trained       *int64 `json:"trained_tokens"`
}

type training struct {
	Examples int64  `json:"n_examples"`
	Trained  *int64 `json:"n_trained_tokens"`
	Padding  int64  `json:"n_padding_tokens"`
	Roles    map[string]roleCount
}

// A tuningCase is a set from a real writer, or with a planted fault.
type tuningCase struct {
	training
	Path, Tokenizer  string
	Findings         map[string]int64
	BoundariesStored *bool               `json:"boundaries_stored"`
	PerColumn        map[string]training `json:"per_column"`
}

func forEachCase(t *testing.T, kind string, check func(s *site, name string, want tuningCase)) {
	t.Helper()
	folder := storagetest.Corpus(t, "../cases/"+kind)
	data, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	var cases []tuningCase
	if err = cmp.Or(err, json.Unmarshal(data, &cases)); err != nil || len(cases) == 0 {
		t.Fatal("expected.json lists no case: ", err)
	}
	for _, want := range cases {
		t.Run(want.Path, func(t *testing.T) {
			if strings.Contains(want.Tokenizer, "/") {
				want.Tokenizer = filepath.Join(folder, want.Tokenizer)
			}
			s := servePath(t, filepath.Join(folder, want.Path), withSettings(catalog.Settings{Tokenizer: want.Tokenizer}))
			for _, entry := range s.catalog.Entries() {
				if diff := gocmp.Diff(want.Findings, s.findings(entry.Name)); diff != "" {
					t.Errorf("%s: findings (-want +got):\n%s", entry.Name, diff)
				}
				check(s, entry.Name, want)
			}
		})
	}
}

// side returns what the columns of one side of a pair, or of KTO, add up to. Only a column that starts a conversation has roles.
func (c tuningCase) side(name string) training {
	whole := training{Examples: c.Examples}
	_, side, isPair := strings.Cut(name, ".")
	for column, part := range c.PerColumn {
		if isPair && strings.HasPrefix(column, side) || column == "completion_ids" {
			whole.Trained, whole.Roles = part.Trained, part.Roles
		}
	}
	return whole
}

func TestCorpusTraining(t *testing.T) {
	forEachCase(t, "tuning", func(s *site, name string, c tuningCase) {
		got, want := fetch[training](s, name+"/training"), c.training
		if c.PerColumn != nil {
			if want = c.side(name); want.Roles == nil {
				got.Roles = nil
			}
		}
		if c.BoundariesStored != nil {
			want.Examples = got.Examples // Nothing in the file says where they are.
		}
		if want.Trained == nil { // A reward model has no loss by token.
			got.Trained = nil
			for role, count := range got.Roles {
				got.Roles[role] = roleCount{Turns: count.Turns, Tokens: count.Tokens}
			}
		}
		if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			s.Errorf("%s (-want +got):\n%s", name, diff)
		}
	})
}

func TestCorpusFaults(t *testing.T) {
	forEachCase(t, "faults", func(s *site, name string, want tuningCase) {
		for code, count := range want.Findings {
			listed := fetch[struct{ Samples []map[string]any }](s, name+"/samples?max_len=0&finding="+code).Samples
			if code != "wrong_tokenizer" && int64(len(listed)) != count {
				s.Errorf("%s lists %d samples, want %d", code, len(listed), count)
			}
			for _, sample := range listed {
				if _, ok := sample["end"]; !ok {
					s.Errorf("%s: %v has no place", code, sample)
				}
			}
		}
		if strings.Contains(want.Path, "200") && !bytes.Contains(s.get(name).body, []byte("id -200")) {
			s.Errorf("-200 passes unsaid: %s", s.get(name).body)
		}
	})
}

// ownChat returns JSONL in a template that no family has. Row 1 trains its prompt.
func ownChat() (lines []byte) {
	for i := range 4 {
		prompt, reply := idsOf(fmt.Sprintf("Q: %d? A:", i)), idsOf(" yes;")
		labels := append(slices.Repeat([]int64{-100}, len(prompt)), reply...)
		if i == 1 {
			labels[3] = prompt[3]
		}
		line, _ := json.Marshal(map[string]any{"input_ids": append(prompt, reply...), "labels": labels})
		lines = append(append(lines, line...), '\n')
	}
	return lines
}

func withConfig(t *testing.T, text string) option {
	t.Helper()
	dir := t.TempDir()
	storagetest.Write(t, dir, files{"laltweb.toml": []byte(text)})
	return func(c *catalog.Options, _ *Options) {
		if err := c.ReadConfig(filepath.Join(dir, "laltweb.toml")); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAUsersOwnTemplateAndAcceptedFindings(t *testing.T) {
	config := withConfig(t, `
[chat_templates.quiz]
user = "Q:"
assistant = "A:"
end = [";"]

[datasets.quiz]
accept = "Prompt-Trained, length_cap"
`)
	content := files{"quiz.jsonl": append(ownChat(), `{"input_ids": [81, 58`...)}
	bucket := s3test.New(t, "private")
	bucket.Put(content)
	for _, s := range []*site{serveFiles(t, content, withByteTokenizer, config), servePath(t, bucket.URL, withByteTokenizer, config)} {
		s.wantJSON("quiz/training", `{"n_examples":4,"n_trained_tokens":21,"n_padding_tokens":0,"mask":"labels","template":"quiz",
			"roles":{"user":{"turns":4,"tokens":24,"trained_tokens":1},"assistant":{"turns":4,"tokens":28,"trained_tokens":20}}}`)
		for path, phrase := range map[string]string{
			"quiz":          "chat template quiz",
			"quiz/findings": `"accepted":true,"count":1,"examples":[{"index":1,"position":3,"end":4}]`,
			"quiz/samples?finding=prompt_trained&max_len=0": `"position":3,"end":4`,
		} {
			if body := s.get(path).body; !bytes.Contains(body, []byte(phrase)) {
				t.Errorf("%s lacks %s: %s", path, phrase, body)
			}
		}
		if got := s.findings("quiz"); got["damaged_file"] != 1 || !s.hasMetric(`finding_accepted{code="prompt_trained",dataset="quiz"} 1`) {
			t.Errorf("got %v, and %s", got, s.get("/metrics").body)
		}
	}
	off := serveFiles(t, content, withSettings(catalog.Settings{Tokenizer: "bytes", ChatTemplate: "None"}), config)
	off.wantProblem("quiz/samples?finding=prompt_trained", 422, "--chat-template")
}
