package web_test

import (
	"encoding/binary"
	"flag"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// stopwatch defines painted(), which gives the time just after the frame that shows the next view.
const stopwatch = `
	window.painted = () => new Promise((resolve) => {
		const observer = new MutationObserver(() => {
			if (!document.querySelector("main[aria-busy=false] h1")) return;
			observer.disconnect();
			requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
		});
		observer.observe(document, {subtree: true, attributeFilter: ["aria-busy"]});
	});
	window.firstView = painted();`

var emptySamples = flag.Int("more", 0, "empty samples to add to the benchmarks' dataset")

// serveTimed serves samples that each fill the page's window of tokens.
func serveTimed(b *testing.B) *site {
	b.Helper()
	sample := slices.Repeat([]int32{the, cat, sat, the, dog, firstByte + '.'}, 200)
	file := append(lalt(slices.Repeat([][]int32{sample}, 1000)...), make([]byte, 4**emptySamples)...)
	binary.LittleEndian.PutUint32(file[4:], uint32(1000+*emptySamples))
	p := serve(b, files{"long.bin": file}.withTokenizer(), setup{})
	if _, err := chromedp.Call(p.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: stopwatch}); err != nil {
		b.Fatal(err)
	}
	return p
}

func reportMedian(b *testing.B, milliseconds func() float64) {
	b.Helper()
	var times []float64
	for b.Loop() {
		times = append(times, milliseconds())
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(0, "ns/op") // That would count the work of driving the browser.
}

// BenchmarkFirstView times navigation to the painted, complete view, with nothing in the browser's cache.
func BenchmarkFirstView(b *testing.B) {
	for name, address := range map[string]string{"list": "", "overview": "datasets/long", "sample": "datasets/long/samples/0"} {
		b.Run(name, func(b *testing.B) {
			p := serveTimed(b)
			if _, err := chromedp.Call(p.ctx, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true}); err != nil {
				b.Fatal(err)
			}
			p.open(address)
			reportMedian(b, func() float64 {
				p.do(chromedp.Reload())
				return eval[float64](p.tab, "firstView")
			})
		})
	}
}

// BenchmarkStep times a key press to the painted next sample.
func BenchmarkStep(b *testing.B) {
	for _, show := range []string{"text", "both"} {
		b.Run(show, func(b *testing.B) {
			p := serveTimed(b)
			p.open("datasets/long/samples/0?show=" + show)
			reportMedian(b, func() float64 {
				return eval[float64](p.tab, `{
					const start = performance.now();
					dispatchEvent(new KeyboardEvent("keydown", {key: location.hash.includes("/0?") ? "j" : "k"}));
					painted().then((end) => end - start);
				}`)
			})
		})
	}
}
