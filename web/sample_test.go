package web_test

import (
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestSampleAsTextAndIDs(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples/1")
	p.wantTexts(".tokens .token", "<s>", "·the", "·dog", "</s>")
	p.wantTexts(".tokens .special", "<s>", "</s>")

	p.hover(".tokens .token", "·dog")
	p.waitFor(`document.querySelector("#tooltip td:last-child")?.textContent === "2"`)
	p.wantTexts("#tooltip td:nth-child(-n+2)", "2", "5")

	p.click(".choice a", "Text and ids")
	p.waitForView("datasets/pets/samples/1?show=both")
	p.wantTexts(".tokens .text", "<s>", "·the", "·dog", "</s>")
	p.wantTexts(".tokens .ids", "1", "3", "5", "2")

	p.click(".ids a", "5")
	p.waitForView("datasets/pets/tokens/5")
}

func TestSampleByKeyboard(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples/-1?show=ids")
	p.waitForText("h1", "Sample 4")
	p.press("kkkk")
	p.waitForView("datasets/pets/samples/0?show=ids")
	p.press(kb.ArrowRight)
	p.waitForView("datasets/pets/samples/1?show=ids")
	p.press("g")
	p.wantCount("[name=index]:focus", 1)
	p.enter("index", "2")
	p.waitForView("datasets/pets/samples/2?show=ids")

	// Among the tokens, the arrows move the focus and leave the sample.
	p.do(chromedp.Focus(chromedp.CSS(".tokens a[tabindex='0']")))
	p.press(kb.ArrowRight, kb.ArrowRight)
	p.wantTexts(".tokens :focus", "5")

	eval[chromedp.Void](p.tab, "Math.random = () => 0.3")
	p.press("r")
	p.waitForView("datasets/pets/samples/1?show=ids")

	p.enter("token", "11")
	p.waitForView("datasets/pets/samples/2?mark=2&show=ids")
	p.wantTexts(".marked", "5")
}

func TestBytesAndBadIDs(t *testing.T) {
	sample := []int32{firstByte + 0xE5, firstByte + 0x9C, firstByte + 0xB0, cat, firstByte + 0xFF, firstByte + '!', 40000, -7}
	p := serve(t, files{"odd.bin": lalt(sample)}.withTokenizer(), setup{})
	p.open("datasets/odd/samples/0")
	p.wantTexts(".tokens .bytes", "地", "!")
	p.wantTexts(".tokens .invalid", "<0xFF>")
	p.wantTexts(".tokens .unknown", "#40000", "#-7")
	p.wantCount(".legend li", 3)

	p.open("datasets/odd/samples/0?start=1")
	p.wantTexts(".tokens .cut", "地")
	p.wantTexts(".tokens .invalid", "<0xFF>")
}

func TestCutsBreakNoCharacter(t *testing.T) {
	text := strings.Repeat("地", 200) // Each is three tokens, so no window of 256 ends between two.
	p := serve(t, files{"zh.bin": lalt(spell(text))}.withTokenizer(), setup{})
	for _, view := range []string{"", "/samples", "/batch", "/samples/0", "/samples/0?start=256"} {
		p.open("datasets/zh" + view)
		p.wantCount(".invalid", 0)
	}
	p.wantTexts(".tokens .cut", "地", "地")
	p.wantTexts(".decoded", text)
}

func TestFirstTapOnATokenDescribesIt(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples/1")
	tap := func() {
		x, y := p.centre(".tokens .token", "·dog")
		for _, touch := range []input.DispatchTouchEventParams{
			{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}}, {Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
		} {
			if _, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, touch); err != nil {
				t.Fatal(err)
			}
		}
	}
	eval[chromedp.Void](p.tab, `addEventListener("click", (event) => window.stayed = event.defaultPrevented)`)
	tap()
	p.waitFor(`window.stayed && !tooltip.hidden`)
	p.wantTexts("#tooltip td:nth-child(-n+2)", "2", "5")
	tap()
	p.waitForView("datasets/pets/tokens/5")
}

func TestMaskedTokens(t *testing.T) {
	p := serve(t, files{
		"chat.ds":       pack([]uint16{bos, the, cat, sat, eos}),
		"chat.ds.index": pack(uint64(5)),
		"chat.ds.loss":  {0, 0, 1, 1, 1},
	}.withTokenizer(), setup{})
	p.open("datasets/chat/samples/0")
	p.wantTexts(".tokens .masked", "<s>", "·the")
	p.waitForText(".legend", "masked from the loss")
}

func TestTextFromDataStaysText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no such file name")
	}
	const name, shown = "a<b><img src=x>\"'&amp;%41#?+\n\u200fz", "a<b><img src=x>\"'&amp;%41#?+↵‹U+200F›z"
	sample := []int32{bos, markup, quotes, newline, rightToLeft, eos}
	p := serve(t, files{name + ".bin": lalt(sample, sample)}.withTokenizer(), setup{})
	p.open("")
	p.wantTexts("a.name", shown)
	p.click("a.name", "")
	p.waitForText("h1", shown)
	p.wantTexts("#switcher option", shown)

	dataset := eval[string](p.tab, "location.hash.slice(2)")
	for _, view := range []string{
		"", "/samples", "/samples/0", "/batch", "/duplicates", "/tokens", "/tokens/7",
		"/search?q=" + url.QueryEscape("<img"),
	} {
		p.open(dataset + view)
		p.waitForText("main", pieces[markup])
		p.wantCount("main img, .notice.error", 0)
	}
	p.open(dataset + "/samples/0")
	p.wantTexts(".tokens .token", "<s>", pieces[markup], pieces[quotes], "↵", "‹U+200F›", "</s>")
	p.open(dataset + "/batch?show=matrix")
	p.waitFor(`document.querySelectorAll(".grid td")[2].title === %s`, pieces[quotes])
}

func TestLargeIntegersKeepTheirDigits(t *testing.T) {
	const digits = "9007199254740993"
	p := serve(t, files{"wide.npy": npyInt64("(1, 3)", 7, 9007199254740993, 8)}, setup{})
	p.open("datasets/wide/samples/0")
	p.wantTexts(".tokens .token", "7", digits, "8")
	p.click(".tokens a", digits)
	p.waitForView("datasets/wide/tokens/" + digits)
	p.waitForText("h1", digits)
	p.wantFigure("Count", "1")

	for _, view := range []string{"datasets/wide/samples", "datasets/wide/batch?show=matrix", "tensors/wide.npy/0"} {
		p.open(view)
		p.waitForText("main td", digits)
	}
}

func TestHugeSampleOpensAWindow(t *testing.T) {
	sample := slices.Repeat([]int32{the, cat}, 5_000_000)
	sample[7_654_321], sample[len(sample)-1] = dog, eos
	p := serve(t, files{"huge.bin": lalt(sample)}.withTokenizer(), setup{})
	p.open("datasets/huge/samples/0")
	p.wantCount(".tokens .token", 256)
	p.waitForText(".pager", "0–255 of 10,000,000")

	p.click(".pager a", "Last")
	p.waitForText(".tokens .token:last-child", "</s>")

	p.enter("position", "7654321")
	p.waitForView("datasets/huge/samples/0?mark=7654321")
	p.wantTexts(".marked", "·dog")
}
