package chat_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"laltweb/internal/chat"
	"laltweb/internal/chat/chattest"
	"laltweb/internal/vocab"
)

func compile(tb testing.TB, w *chattest.Writer) *chat.Template {
	tb.Helper()
	family, err := chat.Named(chat.Families(nil), w.Family)
	if err != nil {
		tb.Fatal(err)
	}
	return family.Compile(w.Vocabulary, w.Vocabulary.BOS, w.Vocabulary.EOSIDs)
}

func writerOf(tb testing.TB, name string) *chattest.Writer {
	tb.Helper()
	styles := chattest.Styles()
	return chattest.NewWriter(tb, styles[slices.IndexFunc(styles, func(s chattest.Style) bool { return s.Name == name })])
}

func TestEveryFamilyIsDetectedAndParsed(t *testing.T) {
	for _, style := range chattest.Styles() {
		t.Run(style.Name, func(t *testing.T) {
			w, r := chattest.NewWriter(t, style), rand.New(rand.NewPCG(1, 2))
			template := compile(t, w)
			var conversations, texts [][]int64
			for range 50 {
				messages := w.Messages(r)
				ids, want := w.Render(messages)
				got := chat.AppendTurns(nil, template, ids)
				if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(chat.Turn{}, "Body")); diff != "" {
					t.Fatalf("(-want +got):\n%s", diff)
				}
				for i, turn := range got {
					if turn.Body > want[i].Body || chat.HasWord(template, ids[turn.Body:want[i].Body]) {
						t.Fatalf("turn %d: its body starts at %d, and its words at %d", i, turn.Body, want[i].Body)
					}
				}
				conversations, texts = append(conversations, ids), append(texts, messages[0].Words)
			}
			candidates := chat.Candidates(chat.Families(nil), w.Vocabulary)
			if i := chat.Detect(candidates, w.Vocabulary, conversations); i < 0 || candidates[i].Name != style.Family {
				t.Errorf("detected %d of %v", i, candidates)
			}
			if i := chat.Detect(candidates, w.Vocabulary, append(texts, conversations[0])); i >= 0 {
				t.Errorf("one conversation among plain texts made them %s", candidates[i].Name)
			}
		})
	}
}

// described returns each turn as its role and its text.
func described(w *chattest.Writer, t *chat.Template, text string) (turns []string) {
	ids := w.Encode(text)
	for _, turn := range chat.AppendTurns(nil, t, ids) {
		turns = append(turns, turn.Role.String()+":"+string(w.Vocabulary.AppendText(nil, ids[turn.Body:turn.BodyEnd], false)))
	}
	return turns
}

func TestUnusualTurns(t *testing.T) {
	for _, c := range []struct {
		style, text string
		want        []string
	}{
		{"qwen", "cut<|im_end|>\n<|im_start|>tool\n7<|im_end|>\n<|im_start|>assistant\n", []string{"tool:7", "assistant:"}},
		{"qwen", "<|im_start|>narrator\nOnce<|im_end|><|im_start|>ass", []string{"other:Once", "other:ass"}},
		{"qwen", "<|im_start|>user<|im_end|><|im_start|>assistant\nHi", []string{"other:user", "assistant:Hi"}},
		{"mistral-v1", "<s>[INST] a[0] [/INST]", []string{"user: a[0]", "assistant:"}},
		{"mistral-v3", "[TOOL_RESULTS]1[/TOOL_RESULTS][TOOL_RESULTS]2[/TOOL_RESULTS]3</s>", []string{"tool:1", "tool:2", "assistant:3"}},
		{"deepseek", "no BOS<｜User｜>a<｜Assistant｜>b", []string{"user:a", "assistant:b"}},
		{"gpt-oss", "<|start|>functions.add to=assistant<|channel|>commentary<|message|>3<|end|>", []string{"tool:3"}},
	} {
		w := writerOf(t, c.style)
		if got := described(w, compile(t, w), c.text); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAUsersOwnFamily(t *testing.T) {
	w := writerOf(t, "zephyr")
	own := chat.Family{Name: "alpaca", User: "### Instruction:\n", Assistant: "### Response:\n", BareSystem: true}
	const text = "Help.\n### Instruction:\nAdd.\n### Response:\n3</s>"
	candidates := chat.Candidates(chat.Families([]chat.Family{own}), w.Vocabulary)
	if err := own.Validate(); err != nil || chat.Detect(candidates, w.Vocabulary, [][]int64{w.Encode(text)}) != 0 {
		t.Fatal("it is not detected: ", err)
	}
	want := []string{"system:Help.\n", "user:\nAdd.\n", "assistant:\n3"}
	if got := described(w, own.Compile(w.Vocabulary, vocab.None, w.Vocabulary.EOSIDs), text); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFamiliesThatCannotWorkAreRefused(t *testing.T) {
	for phrase, family := range map[string]chat.Family{
		"both sides":       {Header: "<a>{role}"},
		"give header":      {User: "U:"},
		"only white space": {User: "U:", Assistant: "A:", End: []string{"\n"}},
	} {
		if err := family.Validate(); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%+v: got %v, want %q", family, err, phrase)
		}
	}
	if family, err := chat.Named(chat.Families(nil), "Llama-3.1"); err != nil || family.Name != "llama3" {
		t.Errorf("got %v, %v", family.Name, err)
	}
	if _, err := chat.Named(chat.Families(nil), "lama"); err == nil || !strings.Contains(err.Error(), "llama3") {
		t.Errorf("got %v", err)
	}
}

// Whatever the ids, turns are in order, abut, and have their bodies inside them.
func FuzzAppendTurns(f *testing.F) {
	var templates []*chat.Template
	for i, style := range chattest.Styles() {
		w := chattest.NewWriter(f, style)
		templates = append(templates, compile(f, w))
		ids, _ := w.Render(w.Messages(rand.New(rand.NewPCG(1, 2))))
		var seed []byte
		for _, id := range ids {
			seed = append(seed, byte(id))
		}
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, style uint8, data []byte) {
		ids := make([]int32, len(data))
		for i, b := range data {
			ids[i] = int32(b)
		}
		turns := chat.AppendTurns(nil, templates[int(style)%len(templates)], ids)
		end := len(ids)
		for _, turn := range slices.Backward(turns) {
			if turn.End != end || !slices.IsSorted([]int{0, turn.Start, turn.Body, turn.BodyEnd, turn.End}) || turn.Ended && turn.BodyEnd == turn.End {
				t.Fatalf("%+v in %+v", turn, turns)
			}
			end = turn.Start
		}
	})
}
