package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// sourced is pets as JSON lines, with the columns source and score.
func sourced() files {
	var lines strings.Builder
	for i, source := range []string{"web", "a,b", "web", "web", "a,b"} {
		lines.WriteString(script(`{"input_ids": %v, "source": %v, "score": %v}`+"\n", pets[i], source, float64(i)+0.5))
	}
	return files{"pets.jsonl": []byte(lines.String())}.withTokenizer()
}

func TestFilterFollowsFromViewToView(t *testing.T) {
	p := serve(t, sourced(), setup{})
	p.open("datasets/pets/samples")
	p.enter("where", "source=a,b")
	p.waitForText(".condition", "source=a,b")
	p.enter("where", "length>4")
	p.waitForText(".condition", "length>4")
	p.wantTexts("td:first-child", "4")

	p.click("#tabs a", "Batch")
	p.waitForText("h1", "Batch")
	p.waitForText("dd", "1 × 6")
	p.click(".condition", "length>4")
	p.waitForText("dd", "2 × 6")

	p.click("button", "More filters")
	p.waitForText("dialog label", "Text matches")
	p.enter("match", "dog")
	p.waitForText("dd", "1 × 4")
}

func TestHistogramOfAColumnListsItsSamples(t *testing.T) {
	p := serve(t, sourced(), setup{})
	p.open("datasets/pets/distribution?where=source=web")
	p.choose("[name=of]", "score")
	p.waitFor(`document.querySelector(".bin:last-child")?.ariaLabel.includes("score")`)
	p.click(".bin:last-child", "")
	p.waitForText("h1", "Samples")
	p.wantTexts("td:first-child", "3")

	p.open("datasets/pets/samples?sort=-score")
	p.wantTexts("td:nth-child(3)", "4.5", "3.5", "2.5", "1.5", "0.5")
}

func TestGroupsLeadToTheirFaults(t *testing.T) {
	p := serve(t, sourced(), setup{})
	p.open("datasets/pets/distribution?show=groups")
	p.wantTexts("td:nth-child(-n+2)", "web", "3", "a,b", "2")
	p.click("a.chip", "double_bos")
	p.waitForText(".notice.finding", "What to do")
	p.wantTexts("td:first-child", "4")
}

func TestOddColumnsLeadToTheirSamples(t *testing.T) {
	values := []string{"null", " pad ", "=eq"}
	var lines strings.Builder
	for i, value := range values {
		lines.WriteString(script(`{"input_ids": %v, "a>=b": %v, "hash": %v}`+"\n", pets[i], value, 1<<62+i<<58))
	}
	p := serve(t, files{"pets.jsonl": []byte(lines.String())}, setup{})
	for i, value := range values {
		p.open("datasets/pets/distribution?show=groups&by=a%3E%3Db")
		p.click("td a.preview", value)
		p.waitForText("h1", "Samples")
		p.wantTexts("td:first-child", script("%v", i))
	}
	p.open("datasets/pets/distribution?of=hash")
	p.click(".bin:last-child", "")
	p.waitForText("h1", "Samples")
	p.wantTexts("td:first-child", "2")
}

func TestARefusedFilterCanBeRemovedAlone(t *testing.T) {
	p := serve(t, sourced(), setup{})
	p.refusals = true
	p.open("datasets/pets/samples?where=source=web&match=(")
	p.click(".notice a", "Remove match")
	p.waitForText("td:first-child", "3")
	p.wantTexts("td:first-child", "0", "2", "3")
}

func TestExportLeavesOutWhatItWasOpenedFor(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/export?exclude=double_bos")
	p.choose("main select[name=format]", "megatron")
	p.click("main label", "Leave out the samples with double_bos")
	p.open("datasets/pets/export?exclude=double_bos&length=2..")
	p.waitForText(".outcome td", "double_bos")
	p.waitForText("[name=format] option:checked", "Megatron")
}

func TestMapListsAStretch(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(slices.Repeat(pets, 4)...)}.withTokenizer(), setup{})
	p.open("datasets/pets/distribution?show=map&bins=10")
	p.click(".bin:nth-child(4)", "")
	p.waitForText("h1", "Samples")
	p.wantTexts("td:first-child", "6", "7")
}

func TestNextStaysInTheList(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples?length=5..&sort=-length")
	p.click(".preview", "")
	for rank, index := range []int{2, 4, 0, 3} {
		p.waitForText(".note", fmt.Sprintf("Number %d of 4", rank+1))
		p.waitForText("h1", fmt.Sprintf("Sample %d", index))
		p.press("j")
	}
}

func TestExportSaysWhatRemainsAndKeepsItsChoices(t *testing.T) {
	whole := lalt(append(slices.Clone(pets), pets[1])...)
	p := serve(t, files{"cut.bin": whole[:len(whole)-6]}.withTokenizer(), setup{})
	p.open("datasets/cut/samples?length=5..")
	p.click("button", "Export")
	p.click("dialog label", "Leave out the samples with double_bos")
	p.waitForText("dialog td", "double_bos")
	p.wantTexts("dialog td:nth-child(2)", "5", "−1", "−1", "3")
	p.waitForText("dialog .notice", "partial")

	p.do(chromedp.Reload())
	p.click("button", "Export")
	p.waitForText("dialog td", "double_bos")
	if got, want := p.download(func() { p.click("dialog button", "Download") }), string(lalt(pets[0], pets[2], pets[3])); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
