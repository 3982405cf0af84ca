package web_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"laltweb/internal/pythontest"
)

func TestTypedValuesApplyWithoutEnter(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/batch")
	p.typeInto("seed", "7")
	p.press(kb.Tab, "1")
	if code := p.copied("curl"); !strings.Contains(code, "seed=7&step=1") {
		t.Errorf("the command has old values: %s", code)
	}

	p.open("datasets/pets")
	p.typeInto("seq_len", "1,024")
	p.press(kb.Tab)
	p.waitForView("datasets/pets?seq_len=1024")

	p.open("datasets/pets/samples")
	p.typeInto("length", "..5")
	p.click(".choice a", "Longest")
	p.waitForView("datasets/pets/samples?length=..5&sort=-length")
	p.typeInto("length", "..4")
	p.click("button", "Apply")
	p.waitForView("datasets/pets/samples?length=..4&sort=-length")
}

func TestSlowAnswerToAnEditBlocksNoControl(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/search") {
			return false
		}
		pending(w, "scanning")
		return true
	}
	p := serve(t, files{"pets.bin": lalt(pets...)}.withTokenizer(), setup{before: endless})
	p.open("datasets/pets/search")
	p.typeInto("q", "cat")
	p.click("#tabs a", "Batch")
	p.waitForView("datasets/pets/batch")
}

func TestEscapeLeavesAField(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples/0")
	p.press("g", kb.Escape, "j")
	p.waitForView("datasets/pets/samples/1")
}

func TestSearchKeepsWhatWasTyped(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt([]int32{the, cat, newline, the, dog})}.withTokenizer(), setup{})
	p.open("datasets/pets/search")
	p.typeInto("q", "3 4")
	p.click(".choice a", "Ids")
	p.waitForText("h2", "1 match in")

	p.open("datasets/pets/search")
	eval[chromedp.Void](p.tab, `{ document.querySelector("[name=q]").focus(); void document.execCommand("insertText", false, "cat\n the"); }`)
	p.press("\r")
	p.waitForText("h2", "1 match in")

	p.open("datasets/pets/search?q=THE&ignore_case=True")
	p.waitForText("h2", "2 matches in")
}

func TestPagingKeepsItsPlaceAndTheFocus(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(slices.Repeat(pets, 15)...)}.withTokenizer(), setup{})
	p.open("datasets/pets/samples")
	p.click(".pager a", "More")
	p.waitForView("datasets/pets/samples?offset=25")
	p.press(kb.Enter)
	p.waitForView("datasets/pets/samples?offset=50")
	p.wantTexts(":focus", "More")
	p.waitFor(`scrollY > 0 && document.activeElement.getBoundingClientRect().bottom < innerHeight`)
}

func TestDialogClosesWithItsView(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples")
	p.open("datasets/pets")
	p.click("button", "Export")
	p.waitForText("dialog button", "Download")
	eval[chromedp.Void](p.tab, "history.back()")
	p.waitFor(`!document.querySelector("dialog")`)
}

func TestDoubleClickDownloadsOnce(t *testing.T) {
	slow := func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("format") == "npy" {
			time.Sleep(200 * time.Millisecond)
		}
		return false
	}
	p := serve(t, files{"pets.bin": lalt(pets...)}, setup{before: slow})
	p.open("datasets/pets/batch")
	got := p.download(func() {
		x, y := p.centre("button", ".npy")
		p.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	})
	if !strings.HasPrefix(got, "\x93NUMPY") {
		t.Errorf("got %.40q", got)
	}
}

func TestListFiltersTakeWhatTheListShows(t *testing.T) {
	content := files{"wide.npy": npyInt64("(1, 3)", 7, 9, 8), "model.safetensors": model()}.withTokenizer()
	for _, letter := range "abcdefghijk" {
		content[fmt.Sprintf("set_%c%c.bin", letter, letter)] = lalt([]int32{the, newline, firstByte + 0xE5})
	}
	p := serve(t, content, setup{})
	p.open("")
	for _, test := range []struct{ query, want string }{{"set_bb ", "set_bb"}, {"data/set_cc.bin", "set_cc"}, {"NPY", "wide"}} {
		p.typeInto("q", test.query)
		p.wantTexts("a.name", test.want)
	}

	p.open("tensors/model.safetensors")
	p.typeInto("q", "wte")
	p.wantTexts("td a", "wte")

	for query, want := range map[string]int{"·the": the, "0xe5": firstByte + 0xE5, "#4": cat, "↵": newline} {
		p.open("datasets/set_aa/tokens?q=" + strings.ReplaceAll(query, "#", "%23"))
		p.wantTexts("tbody tr:first-child td:first-child", fmt.Sprint(want))
	}
}

func TestCopiedPythonGivesTheBatchOnScreen(t *testing.T) {
	python := pythontest.Path(t)
	p := servePets(t)
	p.open("datasets/pets/batch?show=matrix&seed=3&where=length>4&where=length<7")
	shown := eval[string](p.tab, `[...document.querySelectorAll(".grid td")].map((cell) => cell.textContent).join(" ")`)
	code := p.copied("Python") + "\nprint(*data['input_ids'].flat, data['attention_mask'].sum())"
	if out, err := exec.CommandContext(t.Context(), python, "-c", code).CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != shown+" 16" {
		t.Errorf("%s\ngave %s (%v), and the page shows %s", code, out, err, shown)
	}
}
