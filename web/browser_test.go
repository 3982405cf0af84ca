package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds each step. Only a failing test, or a very busy machine, gets near it.
const patience = 30 * time.Second

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func findBrowser() string {
	for _, name := range []string{
		os.Getenv("LALTWEB_BROWSER"), "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// browser starts the one Chromium that all tests share.
var browser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser()), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	stopBrowser = func() {
		_ = chromedp.Cancel(ctx) // stop kills a browser that does not close.
		stop()
	}
	return ctx, chromedp.Do(ctx)
})

// A tab shows the page. Its test fails if the console gets an error.
type tab struct {
	testing.TB
	ctx context.Context
	url string
	// refusals allows the errors that the browser logs for failed requests.
	refusals bool
}

func newTab(t testing.TB, url string) *tab {
	t.Helper()
	if testing.Short() {
		t.Skip("browser tests take a while")
	}
	if findBrowser() == "" {
		t.Skip("no browser: install Chromium or Chrome, or name one in LALTWEB_BROWSER")
	}
	parent, err := browser()
	if err != nil {
		t.Fatal("starting the browser: ", err)
	}
	ctx, closeTab := chromedp.NewContext(parent)
	p := &tab{TB: t, ctx: ctx, url: url}

	messages := chromedp.Console(ctx)
	var logged []chromedp.ConsoleMessage
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			logged = append(logged, message)
		}
	})
	t.Cleanup(func() {
		closeTab()
		reading.Wait()
		for _, m := range logged {
			if (m.Type == "error" || m.IsException()) && (m.Source != "network" || !p.refusals) {
				t.Errorf("console: %s (%s)", m.Text, m.URL)
			}
		}
	})
	p.do(chromedp.EmulateViewport(1280, 900))
	return p
}

func run[T any](p *tab, action chromedp.Action[T]) T {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, 2*patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.Fatal(err)
	}
	return result
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	run(p, chromedp.Steps(steps...))
}

// script puts values into JavaScript as JSON.
func script(format string, values ...any) string {
	for i, value := range values {
		data, _ := json.Marshal(value)
		values[i] = string(data)
	}
	return fmt.Sprintf(format, values...)
}

func eval[T any](p *tab, format string, values ...any) T {
	p.Helper()
	return run(p, chromedp.Evaluate[T](script(format, values...), chromedp.EvalAwaitPromise))
}

func (p *tab) waitFor(format string, values ...any) {
	p.Helper()
	condition := script(format, values...)
	for deadline := time.Now().Add(patience); !run(p, chromedp.Evaluate[bool]("Boolean("+condition+")")); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\nthe page is:\n%s", condition, eval[string](p, "location.hash + `\n` + document.body.innerText"))
		}
	}
}

// open goes to an address such as "datasets/pets/samples/0", and waits for its view.
func (p *tab) open(address string) {
	p.Helper()
	if eval[bool](p, "location.href.startsWith(%s)", p.url) {
		eval[chromedp.Void](p, "location.hash = %s", "#/"+address)
	} else {
		p.do(chromedp.Navigate(p.url + "#/" + address))
	}
	// A view may respell its address.
	p.waitFor(`"#/" + document.querySelector("main[aria-busy=false]")?.dataset.address === location.hash`)
}

// waitForView waits until the view of an address is complete.
func (p *tab) waitForView(address string) {
	p.Helper()
	p.waitFor(`document.querySelector("main[aria-busy=false]")?.dataset.address === %s`, address)
}

func (p *tab) waitForText(selector, want string) {
	p.Helper()
	p.waitFor(`[...document.querySelectorAll(%s)].some((e) => e.textContent.includes(%s))`, selector, want)
}

func (p *tab) wantTexts(selector string, want ...string) {
	p.Helper()
	p.waitFor(`!document.querySelector("main[aria-busy=true]")`)
	got := eval[[]string](p, `[...document.querySelectorAll(%s)].map((e) => e.textContent)`, selector)
	if !slices.Equal(got, want) {
		p.Errorf("%s:\n got %q\nwant %q", selector, got, want)
	}
}

func (p *tab) wantCount(selector string, want int) {
	p.Helper()
	if got := eval[int](p, `document.querySelectorAll(%s).length`, selector); got != want {
		p.Errorf("%s: got %d elements, want %d", selector, got, want)
	}
}

// wantFigure checks a headline number, or any other value in a list of terms.
func (p *tab) wantFigure(label, want string) {
	p.Helper()
	got := eval[string](p, `[...document.querySelectorAll("dt")].find((e) => e.textContent === %s)?.nextSibling.textContent ?? "nothing"`, label)
	if got != want {
		p.Errorf("%s: got %q, want %q", label, got, want)
	}
}

// isSettled holds once the view of the URL is drawn, and nothing loads that may still move an element.
const isSettled = `!document.querySelector("[aria-busy=true]") &&
	document.querySelector("main")?.dataset.address === location.hash.replace(/^#\/?/, "")`

// centre scrolls to the first element that matches and whose text starts as given, and returns its middle.
func (p *tab) centre(selector, text string) (x, y float64) {
	p.Helper()
	p.waitFor(isSettled) // The last view may have such an element too.
	p.waitForText(selector, text)
	p.waitFor(isSettled)
	point := eval[[]float64](p, `{
		const element = [...document.querySelectorAll(%s)].find((e) => e.textContent.startsWith(%s));
		element.scrollIntoView({block: "center"});
		const box = element.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`, selector, text)
	return point[0], point[1]
}

func (p *tab) click(selector, text string) {
	p.Helper()
	p.do(chromedp.MouseClickXY(p.centre(selector, text)))
}

func (p *tab) hover(selector, text string) {
	p.Helper()
	x, y := p.centre(selector, text)
	p.do(chromedp.MouseEvent("mouseMoved", x, y))
}

func (p *tab) press(keys ...string) {
	p.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// typeInto types over a field.
func (p *tab) typeInto(name, text string) {
	p.Helper()
	eval[chromedp.Void](p, `{ const field = document.getElementsByName(%s)[0]; field.focus(); field.select(); }`, name)
	p.press(text)
}

// enter types over a field and submits its form.
func (p *tab) enter(name, text string) {
	p.Helper()
	p.typeInto(name, text+"\r")
}

func (p *tab) choose(selector, value string) {
	p.Helper()
	p.waitForText(selector, "")
	eval[chromedp.Void](p, `{
		const menu = document.querySelector(%s);
		menu.value = %s;
		menu.dispatchEvent(new Event("change", {bubbles: true}));
	}`, selector, value)
}
