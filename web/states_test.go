package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var datasetViews = []string{
	"", "/samples", "/batch", "/findings", "/search?ids=3", "/tokens", "/tokens/3",
	"/duplicates", "/duplicates?similarity=0.8", "/compare", "/leaks", "/export", "/distribution", "/distribution?of=repeated",
	"/distribution?show=groups", "/distribution?show=map",
}

func TestDamagedDatasetBrowses(t *testing.T) {
	whole := lalt(pets...)
	p := serve(t, files{"cut.bin": whole[:len(whole)-6]}.withTokenizer(), setup{})
	p.open("")
	p.waitForText(".badge", "damaged")
	for _, view := range append(datasetViews, "/samples/3") {
		p.open("datasets/cut" + view)
		p.waitForText(".notice.warning", "sample 4")
		p.waitForText(".notice.warning", "In all, 1 of the 5 samples")
		p.wantCount(".notice.error", 0)
	}
	p.open("datasets/cut/samples/4")
	p.waitForText(".notice.error", "the files are damaged")
	p.open("datasets/cut")
	p.wantTexts("tr:has(.badge.warning) td", "n_samples", "5", "differs 4")
}

func TestEmptyAndFailedDatasets(t *testing.T) {
	p := serve(t, files{"none.bin": lalt(), "broken.parquet": []byte("PAR1 and no more")}, setup{})
	for _, view := range datasetViews {
		p.open("datasets/none" + view)
		if view == "/export" {
			p.waitForText(".notice.error", "the export would be empty")
		} else {
			p.wantCount(".notice.error", 0)
		}
		p.waitFor(`!/NaN|null|undefined/.test(document.querySelector("main").innerText)`)
	}
	p.open("datasets/broken/samples")
	p.waitForText(".notice.error", "cannot be opened")
}

func TestWrongAddressesSayWhatIsWrong(t *testing.T) {
	p := servePets(t)
	p.refusals = true
	for address, want := range map[string]string{
		"nowhere":                          "No view has this address",
		"constructor":                      "No view has this address",
		"datasets/100%":                    "100%",
		"datasets/pets/samples/5":          "Not found",
		"datasets/pets/samples?length=abc": "length",
		"datasets/pets/batch?step=x":       "step must be a whole number",
		"datasets/pets/search?by=x":        "by must be one of",
		"datasets/pets/samples/0?mark=x":   "mark must be a position",
		"datasets/pets/compare?other=x":    "other must be one of",
	} {
		p.open(address)
		p.waitForText(".notice.error", want)
	}
}

func TestSearchWithoutATokenizerSaysSo(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets...)}, setup{})
	p.refusals = true
	p.open("datasets/pets/search?q=cat")
	p.waitForText(".notice.error", "--tokenizer")
}

func TestPlacesOutOfRangeKeepTheControls(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples/0")
	p.enter("position", "99")
	p.waitForText(".notice", "There is no position 99")
	p.enter("index", "99")
	p.waitForText(".notice", "There is no sample 99")
	p.press("k")
	p.waitForView("datasets/pets/samples/4")
}

func TestPassedOverFilesAreListed(t *testing.T) {
	p := serve(t, files{"pets.bin": lalt(pets...), "raw.jsonl": []byte(`{"text": "not tokenized"}`)}, setup{})
	p.open("")
	p.click("a", "1 file passed over")
	p.waitForText("td", "raw.jsonl")
}

// pending answers as the server does when a request's wait runs out.
func pending(w http.ResponseWriter, state string) {
	time.Sleep(20 * time.Millisecond)
	w.WriteHeader(http.StatusAccepted)
	fmt.Fprintf(w, `{"state": %q, "progress": 0.42}`, state)
}

func TestSlowWorkShowsProgress(t *testing.T) {
	var done atomic.Bool
	slowFindings := func(w http.ResponseWriter, r *http.Request) bool {
		if done.Load() || !strings.HasSuffix(r.URL.Path, "/findings") {
			return false
		}
		pending(w, "scanning")
		return true
	}
	p := serve(t, files{"pets.bin": lalt(pets...)}.withTokenizer(), setup{before: slowFindings})
	p.open("datasets/pets/samples")
	p.click("#tabs a", "Findings")
	p.waitForText(".loading", "42%")
	done.Store(true)
	p.waitForText(".findings", "double_bos")
}

func TestIndexingDatasetOpensWhenReady(t *testing.T) {
	var done atomic.Bool
	indexing := func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case done.Load() || !strings.HasPrefix(r.URL.Path, "/api/v1/datasets"):
			return false
		case r.URL.Path == "/api/v1/datasets":
			fmt.Fprint(w, `{"datasets": [{"name": "pets", "state": "indexing", "progress": 0.25, "bytes": 140, "n_samples": null, "n_tokens": null}]}`)
		default:
			pending(w, "indexing")
		}
		return true
	}
	p := serve(t, files{"pets.bin": lalt(pets...)}.withTokenizer(), setup{before: indexing})
	p.open("")
	p.wantCount("td progress[value='0.25']", 1)
	p.click("a.name", "pets")
	p.waitForText(".loading", "Indexing: 42%")
	done.Store(true)
	p.waitForView("datasets/pets")
	p.wantFigure("Tokens", "27")
}

func TestLargeDatasetIsScannedOnlyWhenAsked(t *testing.T) {
	var scans atomic.Int64
	countScans := func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/findings") || strings.HasSuffix(r.URL.Path, "/tokens") {
			scans.Add(1)
		}
		return false
	}
	p := serve(t, files{"large.bin": lalt(pets...)}.withTokenizer(), setup{before: countScans})
	if err := os.Truncate(filepath.Join(p.folder, "large.bin"), 300e6); err != nil {
		t.Fatal(err)
	}
	p.open("")
	p.waitForText("td", "300 MB")
	scans.Store(0) // It was small until now.
	p.waitForText("td a", "Check")
	p.open("datasets/large")
	p.hover(".tokens .token", "·cat")
	p.waitForText("#tooltip", "click to count")
	if n := scans.Load(); n > 0 {
		t.Errorf("the page asked for %d scans", n)
	}
	p.click("a", "Run the checks")
	p.waitForText(".findings", "trailing_bytes")
}
