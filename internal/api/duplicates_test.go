package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"laltweb/internal/catalog"
	"laltweb/internal/format/lalt/lalttest"
)

const fable = "A crow, half dead with thirst, came upon a pitcher which had once been full of water."

func TestNearDuplicates(t *testing.T) {
	samples := [][]int64{idsOf(fable), idsOf("A fox saw some grapes."), idsOf(fable + " Caw!")}
	for range 150 {
		samples = append(samples, idsOf("The end."))
	}
	s := serveFiles(t, files{"a.bin": lalttest.File(256, samples...)})
	s.wantJSON("a/duplicates?similarity=0.8&offset=1", `{"total":2,"next":null,"n_duplicates":150,"n_groups":2,
		"groups":[{"count":2,"length":85,"similarity":0.9419,"indices":[0,2]}]}`)
	s.wantJSON("a/duplicates/2?similarity=80%25", `{"total":2,"next":null,"indices":[0,2]}`)
	s.wantJSON("a/duplicates/2", `{"total":1,"next":null,"indices":[2]}`)
	for _, similarity := range []string{"", "1"} {
		s.wantJSON("a/duplicates/-1?offset=148&similarity="+similarity, `{"total":150,"next":null,"indices":[151,152]}`)
	}
	for query, want := range map[string][]int64{"": {0, 1, 2, 3}, "0.8": {0, 1, 3}, "0.95": {0, 1, 2, 3}} {
		if got := indicesOf(s, "a/samples?dedup=true&similarity="+query); !slices.Equal(got, want) {
			t.Errorf("similarity %q keeps %v", query, got)
		}
	}
	s.wantProblem("a/samples?similarity=0.8", 400, "give dedup too")
	s.wantProblem("a/duplicates?similarity=80", 400, "from 0.1 to 1")
	s.wantProblem("a/duplicates/153", 404, "153")
}

// jsonRow returns a line of JSONL that packs texts, as the bytes tokenizer has them.
func jsonRow(texts ...string) string {
	var lengths []int
	for _, text := range texts {
		lengths = append(lengths, len(text))
	}
	return strings.ReplaceAll(fmt.Sprintf(`{"input_ids":%v,"seq_lengths":%v}`, idsOf(strings.Join(texts, "")), lengths), " ", ",") + "\n"
}

func TestPackedRowsAreJudgedByTheirExamples(t *testing.T) {
	s := serveFiles(t, files{
		"train.jsonl": []byte(jsonRow("Hello. ", fable) + jsonRow(fable+"!", "Other words. ") + jsonRow(fable+"?", "Hello. ")),
		"test.jsonl":  []byte(jsonRow(riddle, "Hi") + jsonRow(strings.ToUpper(fable), riddle)),
	}, withByteTokenizer)
	s.wantJSON("train/duplicates/0?similarity=0.9&position=7",
		`{"total":3,"next":null,"indices":[0,1,2],"spans":[{"start":7,"end":92},{"start":0,"end":86},{"start":0,"end":86}]}`)
	s.wantJSON("train/duplicates/0", `{"total":2,"next":null,"indices":[0,2],"spans":[{"start":0,"end":7},{"start":86,"end":93}]}`)
	if got := indicesOf(s, "train/samples?dedup=true&similarity=0.9"); !slices.Equal(got, []int64{0, 1}) {
		t.Errorf("dedup keeps %v", got)
	}
	got := fetch[leaksReply](s, "train/leaks/test")
	if got.Count != 4 || len(got.Items) != 1 || got.Items[0].Item != 2 || got.Items[0].Index != 1 || got.Items[0].Samples[0].Start != 7 {
		t.Errorf("got %+v", got)
	}
}

func TestSystemTurnsMakeNoDuplicatesOrLeaks(t *testing.T) {
	chat := func(system, user string) []int64 {
		const turn = "<|im_start|>%s\n%s<|im_end|>\n"
		return idsOf(fmt.Sprintf(turn+turn+turn, "system", system, "user", user, "assistant", "Sure."))
	}
	rules := riddle + " Answer in the voice of a ship's captain, and never mention the weather, the crew, the cargo or the port."
	s := serveFiles(t, files{
		"train.bin": lalttest.File(256, chat(rules, "Hello"), chat(rules, "Bye"), chat(rules, fable), chat("Be brief.", fable)),
		"val.bin":   lalttest.File(256, chat(rules, "Good morning"), chat("Be kind.", fable)),
	}, withSettings(catalog.Settings{Tokenizer: "bytes", ChatTemplate: "chatml"}))
	s.wantJSON("train/duplicates?similarity=0.9", `{"total":1,"next":null,"n_duplicates":1,"n_groups":1,
		"groups":[{"count":2,"length":`+fmt.Sprint(len(chat(rules, fable)))+`,"similarity":1,"indices":[2,3]}]}`)
	if got := fetch[leaksReply](s, "train/leaks/val"); got.Leaked != 1 || got.Items[0].Text != fable || got.Samples != 2 {
		t.Errorf("got %+v", got)
	}
}
