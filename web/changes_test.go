package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"laltweb/internal/npy"
	"laltweb/internal/storage/storagetest"
	"laltweb/internal/tensor"
)

func TestChangedFilesAreNoticed(t *testing.T) {
	p := servePets(t)
	p.open("datasets/pets/samples/0")
	path := filepath.Join(p.folder, "pets.bin")
	if err := os.WriteFile(path, lalt([]int32{dog, dog}), 0o600); err != nil {
		t.Fatal(err)
	}
	p.waitForText("#banner", "out of date")
	p.wantCount(".tokens .token", 5)
	p.refusals = true // The server may have seen the file half written.
	p.click("#banner button", "Refresh")
	p.waitForText("h1", "Sample 0 of 1")
	p.wantTexts("#banner p")

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	p.waitForText("#banner", "gone")
}

func TestChangedTensorsAreNoticed(t *testing.T) {
	scalar := func(value byte) []byte { return append(npy.AppendHeader(nil, tensor.Uint8), value) }
	p := serve(t, files{"x.npy": scalar(1)}, setup{})
	p.open("tensors/x.npy/0")
	if err := os.WriteFile(filepath.Join(p.folder, "x.npy"), scalar(2), 0o600); err != nil {
		t.Fatal(err)
	}
	p.waitForText("#banner", "out of date")
}

func TestPageRecoversFromAnOutage(t *testing.T) {
	p := servePets(t)
	p.refusals = true
	p.open("datasets/pets/samples/0")
	p.outage.Store(true)
	p.press("j")
	p.waitForText(".notice.error", "Cut off from the server")
	p.waitForText("#banner", "reconnects")
	p.outage.Store(false)
	p.waitForText("h1", "Sample 1")
	p.wantTexts("#banner p")
}

func TestMendedDatasetOpensByItself(t *testing.T) {
	p := serve(t, files{"pets.parquet": []byte("PAR1 and no more")}, setup{})
	p.refusals = true
	p.open("datasets/pets/samples/0")
	p.waitForText(".notice.error", "cannot be opened")
	storagetest.Write(t, p.folder, files{"pets.parquet": lalt(pets...)})
	p.waitForText("h1", "Sample 0 of 5")
}

func TestRenamedDatasetIsFound(t *testing.T) {
	p := serve(t, files{"web/train.bin": lalt(pets...), "code/train.bin": lalt(pets[0])}, setup{})
	p.refusals = true
	p.open("datasets/train/samples/2")
	p.click("#banner a", "web.train")
	p.waitForView("datasets/web.train/samples/2")
}

func TestServerThatHangsIsNoticed(t *testing.T) {
	var hung atomic.Bool
	hang := func(_ http.ResponseWriter, r *http.Request) bool {
		if hung.Load() {
			<-r.Context().Done()
		}
		return false
	}
	p := serve(t, files{"pets.bin": lalt(pets...)}, setup{before: hang})
	p.refusals = true
	p.open("datasets/pets/samples/0")
	eval[chromedp.Void](p.tab, `{ const timeout = AbortSignal.timeout; AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms / 10); }`)
	hung.Store(true)
	p.press("j")
	p.waitForText(".notice.error", "Cut off from the server")
	hung.Store(false)
	p.waitForText("h1", "Sample 1")
}

func TestViewOpenedInAnOutageLoadsAfterIt(t *testing.T) {
	p := servePets(t)
	p.refusals = true
	p.open("datasets/pets/samples/0")
	p.outage.Store(true)
	p.click("#tabs a", "Duplicates")
	p.waitForText(".notice.error", "Cut off from the server")
	p.outage.Store(false)
	p.waitForText("h1", "Duplicates")
}
