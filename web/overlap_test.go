package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// prose returns a document of words that no other topic has: "a0 a1 a2" for the topic "a".
func prose(topic string, words int) string {
	var text strings.Builder
	for i := range words {
		fmt.Fprintf(&text, "%s%d ", topic, i)
	}
	return strings.TrimSpace(text.String())
}

func document(text string) []int32 { return slices.Concat([]int32{bos}, spell(text), []int32{eos}) }

func TestNearDuplicateShowsItsDifferingWords(t *testing.T) {
	text := prose("a", 60)
	samples := [][]int32{document(text), document(prose("b", 60)), document(strings.Replace(text, "a30", "other", 1))}
	p := serve(t, files{"docs.bin": lalt(samples...)}.withTokenizer(), setup{})
	p.open("datasets/docs/duplicates")
	p.click(".choice a", "80%")
	p.click("td a", "2×")
	p.waitForText(".sides h3", "Sample 2")
	p.wantTexts(".sides .differing", "a30", "other")
}

func TestLeakShowsBesideItsSample(t *testing.T) {
	item := prose("q", 12)
	train := slices.Repeat([][]int32{document("intro " + strings.ToUpper(item) + "!")}, 30)
	content := files{"train.bin": lalt(append(train, document(prose("b", 20)))...), "test.bin": lalt(document(item + " answer"))}
	p := serve(t, content.withTokenizer(), setup{})
	p.open("datasets/train/leaks")
	p.wantFigure("Leaked items", "1")
	p.waitForText(".sides > :first-child .differing", "answer")
	p.waitForText(".sides > :last-child .shared", strings.ToUpper(item))

	p.click(".leaks a", "All 30")
	p.click(".pager a", "Last")
	p.waitForText("tbody tr:last-child td", "29")
}

func TestLeaksOpenOnTheSetThatLeaked(t *testing.T) {
	item := prose("q", 900)
	content := files{"train.bin": lalt(document(item)), "test.bin": lalt(document(prose("b", 20))), "val.bin": lalt(document(item))}
	p := serve(t, content.withTokenizer(), setup{})
	p.open("datasets/train/leaks")
	p.wantFigure("Leaked items", "1")
	p.waitForText(".sides .note", "too long to show")
	p.wantCount(".sides > :last-child .differing", 0)
}

func TestALeakIsShownAcrossTheCutsOfAStream(t *testing.T) {
	item := prose("q", 12)
	rows := slices.Collect(slices.Chunk(spell(prose("a", 30)+" "+item+" "+prose("b", 30)), 16))
	p := serve(t, files{"train.bin": lalt(rows...), "test.bin": lalt(document(item))}.withTokenizer(), setup{})
	p.open("datasets/train/leaks")
	p.waitForText(".sides > :last-child .shared", item)
}

func TestOverlapsPageToTheirEnds(t *testing.T) {
	p := serve(t, files{"a.bin": lalt(slices.Repeat(pets[:1], 130)...), "b.bin": lalt(pets[0])}.withTokenizer(), setup{})
	for _, address := range []string{"datasets/a/duplicates/0", "datasets/a/compare?other=b"} {
		p.open(address)
		p.click(".pager a", "Last")
		p.waitForText("tbody tr:last-child td:first-child", "129")
	}
}

func TestComparisonOfWindowsSaysSo(t *testing.T) {
	p := serve(t, files{"a.npy": npyInt64("(2, 2)", 3, 4, 5, 6), "b.npy": npyInt64("(1, 2)", 4, 5)}, setup{})
	p.open("datasets/a/compare?other=b")
	p.wantFigure("Shared samples", "–")
	p.waitForText(".notice", "window")
}
