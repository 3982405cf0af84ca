package main

import (
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const redrawInterval = 150 * time.Millisecond

// A terminal is standard error, shared by the log and a progress bar.
type terminal struct {
	out         io.Writer
	interactive bool

	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

func newTerminal(out io.Writer) *terminal {
	return &terminal{out: out, interactive: isTerminal(out)}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// takesColor reports whether out is a terminal whose user has not asked for plain text.
func takesColor(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }

// Write puts text where the bar was. The next redraw puts the bar below it.
func (t *terminal) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.bar != nil {
		_ = t.bar.Clear()
	}
	return t.out.Write(text)
}

// showProgress draws a bar whenever fraction is below 1, until stop is called.
// Quick work is over before the first one.
func (t *terminal) showProgress(label string, fraction func() float64) (stop func()) {
	if !t.interactive {
		return func() {}
	}
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		for {
			select {
			case <-stopped:
				t.draw(label, 1)
				return
			case <-time.After(redrawInterval):
				t.draw(label, fraction())
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}

func (t *terminal) draw(label string, fraction float64) {
	const steps = 1000
	t.mu.Lock()
	defer t.mu.Unlock()
	if fraction >= 1 {
		if t.bar != nil {
			_ = t.bar.Clear()
		}
		t.bar = nil
		return
	}
	if t.bar == nil {
		t.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(t.out), progressbar.OptionSetDescription(printable(label)))
	}
	_ = t.bar.Set(int(fraction * steps))
}

// printable escapes what a terminal would act on, so that text from data stays text.
func printable(text string) string { return printableBut("", text) }

// printableBut is printable, except that it leaves the kept characters as they are.
func printableBut(kept, text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || strings.ContainsRune(kept, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// printableLines is printable for a message of several lines.
func printableLines(text string) string {
	return strings.ReplaceAll(printableBut("\n", text), "\n", "\n  ")
}
