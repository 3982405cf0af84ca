package web_test

import (
	"slices"
	"strings"
	"testing"
)

// The chat tokenizer has ChatML's markers after the test tokenizer's ids.
const (
	turnStart = vocabSize + iota
	turnEnd
)

// spell returns a text as byte tokens.
func spell(text string) (ids []int32) {
	for _, b := range []byte(text) {
		ids = append(ids, firstByte+int32(b))
	}
	return ids
}

func turn(role string, content ...int32) []int32 {
	return slices.Concat([]int32{turnStart}, spell(role+"\n"), content, []int32{turnEnd}, spell("\n"))
}

// exchange returns a question and its answer, and labels that train only the answer and its end.
func exchange(question, answer int32) (ids, labels []int32) {
	ids = slices.Concat(turn("user", the, question), turn("assistant", answer, sat))
	labels = slices.Repeat([]int32{-100}, len(ids))
	copy(labels[len(ids)-4:], ids[len(ids)-4:len(ids)-1])
	return ids, labels
}

func serveChat(t *testing.T, rows ...string) *site {
	t.Helper()
	content := files{"chat.jsonl": []byte(strings.Join(rows, "\n")), "tokenizer.json": tokenizerJSON("<|im_start|>", "<|im_end|>")}
	return serve(t, content, setup{})
}

func TestConversationShowsRolesMasksAndExamples(t *testing.T) {
	first, firstLabels := exchange(cat, dog)
	second, secondLabels := exchange(dog, cat)
	p := serveChat(t, script(`{"input_ids": %v, "labels": %v, "seq_lengths": %v, "source": "forum"}`,
		slices.Concat(first, second), slices.Concat(firstLabels, secondLabels), []int{len(first), len(second)}))

	p.open("datasets/chat")
	p.waitForText(".card", "6 of 50 tokens carry loss")
	p.wantTexts("tr:has([data-role=assistant]) td:nth-child(-n+4)", "assistant", "2", "30", "6")

	p.open("datasets/chat/samples/0")
	p.wantTexts(".turn .role", "user", "assistant", "user", "assistant")
	p.wantTexts(".boundary b", "Example 1 of 2", "Example 2 of 2")
	p.wantTexts(".turn .token:not(.masked)", "·dog", "·sat", "<|im_end|>", "·cat", "·sat", "<|im_end|>")
	p.wantFigure("source", "forum")
}

func TestPairShowsSideBySide(t *testing.T) {
	p := serveChat(t, script(`{"prompt_input_ids": %v, "chosen_input_ids": %v, "rejected_input_ids": %v}`,
		turn("user", the), turn("assistant", cat), turn("assistant", dog)))
	p.open("datasets/chat.rejected/samples/0")
	p.wantTexts(".sides h3 a", "Chosen", "Rejected")
	p.waitForText(".sides > :first-child", "·cat")
	p.waitForText(".sides > :last-child", "·dog")
}

func TestPlainTextHasNoChatControls(t *testing.T) {
	p := servePets(t)
	for _, view := range []string{"", "/samples/0", "/export"} {
		p.open("datasets/pets" + view)
		p.waitFor(`!/trained|turns|Runs|Replay|Ids only/.test(document.body.innerText)`)
	}
}

func TestStoredPaddingCountsAsPadding(t *testing.T) {
	p := serveChat(t, `{"input_ids": [3, 4, 0, 0], "attention_mask": [1, 1, 0, 0]}`)
	p.open("datasets/chat/batch")
	p.wantFigure("Padding", "50%")
	p.open("datasets/chat?seq_len=4")
	p.wantTexts("tr:first-child:has(.fill) td:nth-child(3)", "50%")
}
