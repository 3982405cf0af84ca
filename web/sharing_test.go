package web_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

func TestViewsLiveInTheURLUnderABasePath(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets...)}.withTokenizer(), setup{basePath: "/user/ada/proxy"})
	p.open("datasets/pets/samples?length=6..")
	p.click(".preview", "")
	p.waitForView("datasets/pets/samples/2?length=6..&rank=0")
	p.do(chromedp.Reload())
	p.waitForText("h1", "Sample 2")
	eval[chromedp.Void](p.tab, "history.back()")
	p.waitForView("datasets/pets/samples?length=6..")
	p.wantTexts("td:first-child", "2", "4")
	p.open("api")

	strays := eval[[]string](p.tab, `performance.getEntriesByType("resource").map((r) => r.name).filter((url) => !url.startsWith(%s))`, p.url)
	if len(strays) > 0 {
		t.Errorf("requests left the base path: %q", strays)
	}
}

// copied returns the code that the first button for a language gives.
func (p *tab) copied(language string) string {
	p.Helper()
	p.click(".apilinks button", language)
	p.waitForText("dialog pre", "")
	code := eval[string](p, `document.querySelector("dialog pre").textContent`)
	p.click("dialog button", "Close")
	p.waitFor(`!document.querySelector("dialog")`)
	return code
}

func TestCopiedRequestsWork(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	p := serve(t, files{"it's.bin": lalt([]int32{markup, quotes})}.withTokenizer(), setup{})
	p.open("datasets/it's/search?q=%22%27%26")
	command := p.copied("curl")
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", command).Output(); err != nil || !strings.Contains(string(out), `"count":1`) {
		t.Errorf("%s gave %s, %v", command, out, err)
	}
	if code, want := p.copied("Python"), `params={"q": "\"'&", "limit": 25}`; !strings.Contains(code, want) {
		t.Errorf("the Python lacks %s:\n%s", want, code)
	}
}

// download returns the contents of the file that an action makes the browser save.
func (p *tab) download(action func()) string {
	p.Helper()
	folder := p.TempDir()
	behavior := cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}
	if _, err := chromedp.CallBrowser(p.ctx, cdpbrowser.SetDownloadBehavior, behavior); err != nil {
		p.Fatal(err)
	}
	action()
	return savedFile(p, folder)
}

// savedFile waits for a browser to finish its one download into a folder, and returns the contents.
func savedFile(t testing.TB, folder string) string {
	t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		saved, _ := filepath.Glob(filepath.Join(folder, "[^.]*"))
		if len(saved) == 1 && filepath.Ext(saved[0]) != ".crdownload" && filepath.Ext(saved[0]) != ".part" {
			if data, err := os.ReadFile(saved[0]); err == nil && len(data) > 0 {
				return string(data)
			}
		}
	}
	t.Fatal("nothing was downloaded")
	return ""
}

func TestExportsFollowTheFilter(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples?length=5..6")
	got := p.download(func() {
		p.click("button", "Export")
		p.choose("dialog select", "lalt")
		p.click("dialog label", "Keep only the first")
		p.click("dialog button", "Download")
	})
	if want := string(lalt(pets[0], pets[4])); got != want {
		t.Errorf("samples: got %q, want %q", got, want)
	}

	p.open("datasets/pets/samples?finding=double_bos")
	got = p.download(func() {
		p.click("button", "Export")
		p.click("dialog button", "Download")
	})
	if strings.Count(got, "\n") != 1 || !strings.Contains(got, "[1,1,3,4,6,2]") {
		t.Errorf("finding: got %q, want only sample 4", got)
	}

	p.open("datasets/pets/duplicates")
	got = p.download(func() { p.click("button", "Export") })
	if want := `{"count":2,"length":5,"indices":[0,3]`; !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
		t.Errorf("duplicates: got %q, want %q", got, want)
	}
}

func TestRefusedExportSaysWhy(t *testing.T) {
	p := serve(t, files{"wide.bin": lalt([]int32{70000})}, setup{})
	p.refusals = true
	p.open("datasets/wide")
	p.click("button", "Export")
	p.choose("dialog select", "lalt16")
	p.waitForText("dialog .notice.error", "70000")
	p.click("dialog button", "Download")
	p.waitForText("dialog .notice.error", "70000")
	p.wantTexts("dialog option:checked", "LALT16")
}

func TestThemeIsRemembered(t *testing.T) {
	p := servePets(t)
	background := func() string {
		return eval[string](p.tab, "getComputedStyle(document.documentElement).backgroundColor")
	}
	p.open("")
	first := background()
	p.click("#theme", "")
	second := background()
	p.do(chromedp.Reload())
	if third := background(); second == first || third != second {
		t.Errorf("the background was %s, then %s, and %s after a reload", first, second, third)
	}
}

func TestViewsFitAPhone(t *testing.T) {
	const name = "a_name_that_is_much_longer_than_any_phone_is_wide"
	p := serve(t, files{name + ".bin": lalt(pets...), "val.bin": lalt(pets[0]), "model.safetensors": model()}.withTokenizer(), setup{})
	p.do(chromedp.EmulateViewport(320, 640))
	addresses := []string{"", "api", "tensors/model.safetensors", "tensors/model.safetensors/wte", "datasets/val/compare?other=" + name}
	for _, view := range append(datasetViews, "/samples/0?show=both", "/batch?show=matrix") {
		addresses = append(addresses, "datasets/"+name+view)
	}
	for _, address := range addresses {
		p.open(address)
		if width := eval[int](p.tab, "document.documentElement.scrollWidth"); width > 320 {
			t.Errorf("%s is %d pixels wide", address, width)
		}
	}
}
