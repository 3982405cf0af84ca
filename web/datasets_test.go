package web_test

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestDatasetList(t *testing.T) {
	p := servePets(t)
	p.open("")
	p.wantTexts("a.name", "pets", "val")
	p.wantFigure("Tokens", "35")
	p.waitForText("tbody tr:first-child .badge", "2 warnings")
	p.waitForText("tbody tr:last-child .badge", "1 check not run") // Rows of one length may hide padding.

	p.click("a.name", "val")
	p.waitForView("datasets/val")
	p.click("#tabs a", "Samples")
	p.waitForView("datasets/val/samples")
	p.choose("#switcher select", "pets")
	p.waitForView("datasets/pets/samples")
}

func TestOverview(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets")
	p.wantFigure("Samples", "5")
	p.wantFigure("Tokens", "27")
	p.wantFigure("Median length", "5")
	p.wantTexts(".brief code", "duplicate_sample", "double_bos")
	p.waitForText(".facts", "tokenizer tokenizer.json")
	p.waitForText("td", "pets.bin")

	// Rows of 4 tokens hold 20 of the 27, and cut all but one sample.
	p.enter("seq_len", "4")
	p.waitForView("datasets/pets?seq_len=4")
	p.wantTexts("tr:first-child:has(.fill) td", "One sample a row", "5", "0%", "25.9%", "4")
}

func TestHistogramListsSamples(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets")
	p.wantCount(".bin", 4)
	p.hover(".bin:nth-child(2)", "")
	p.waitForText("#tooltip", "2 samples of length 5")
	p.click(".bin:nth-child(2)", "")
	p.waitForView("datasets/pets/samples?length=5..5")
	p.wantTexts("td:first-child", "0", "3")

	p.open("datasets/pets?scale=log")
	fromX, y := p.centre(".bin:nth-child(4)", "")
	toX, _ := p.centre(".bin:nth-child(3)", "")
	p.do(chromedp.DragAndDropXY(fromX, y, toX, y))
	p.waitForView("datasets/pets/samples?length=6..7")
	p.wantTexts("td:first-child", "2", "4")

	p.open("datasets/pets")
	p.do(chromedp.Focus(chromedp.CSS(".bin")))
	p.press(kb.End, kb.ArrowLeft, kb.Enter)
	p.waitForView("datasets/pets/samples?length=6..6")
}

func TestSampleList(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(slices.Repeat(pets, 6)...)}.withTokenizer(), setup{})
	p.open("datasets/pets/samples")
	p.click(".pager a", "More")
	p.waitForView("datasets/pets/samples?offset=25")
	p.wantTexts("td:first-child", "25", "26", "27", "28", "29")

	p.enter("length", "6..")
	p.waitForView("datasets/pets/samples?length=6..")
	p.click(".choice a", "Longest")
	p.waitForView("datasets/pets/samples?length=6..&sort=-length")
	p.wantTexts("tr:first-child .preview", "<s> the dog sat the cat</s>")

	p.enter("length", "50..")
	p.waitForText(".empty", "No sample matches")
}

func TestBatch(t *testing.T) {
	p := servePets(t)
	rows := func() []string {
		return eval[[]string](p.tab, `[...document.querySelectorAll(".rows li > div > a:not(.token)")].map((a) => a.textContent)`)
	}
	p.open("datasets/pets/batch?seed=9007199254740993&size=3")
	epoch := rows()
	p.press("j")
	p.waitForView("datasets/pets/batch?seed=9007199254740993&size=3&step=1")
	epoch = slices.Sorted(slices.Values(append(epoch, rows()...)))
	if want := []string{"Sample 0", "Sample 1", "Sample 2", "Sample 3", "Sample 4"}; !slices.Equal(epoch, want) {
		t.Errorf("two steps gave %q, want %q", epoch, want)
	}

	p.open("datasets/pets/batch?show=matrix")
	p.wantFigure("Shape", "5 × 7")
	p.wantCount(".grid td", 35)
	p.wantCount(".grid td.pad", 35-27)
}

func TestReference(t *testing.T) {
	p := servePets(t)
	p.open("api")
	p.click("summary code", "/api/v1/datasets/{name}/histogram")
	p.waitForText("details[open] td", "How the edges are spaced. Values: linear, log. Default linear.")
	p.waitForText("details[open] pre", `"edges"`)
	p.do(chromedp.Reload())
	p.waitForView("api/getHistogram")
	p.click("details[open] button", "curl")
	p.waitForText("dialog pre", p.url+"api/v1/datasets/pets/histogram")
}
