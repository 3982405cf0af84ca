package main

import (
	"fmt"
	"io"
	"log"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A report has the comparisons, the figures that have no peer, and the table of routes.
type report struct{ compared, alone, grid []string }

// A unit prints a figure. Every figure is a cost, so lower is better.
type unit func(float64) string

func seconds(s float64) string {
	value, prefix := humanize.ComputeSI(s)
	return threeDigits(value) + " " + prefix + "s"
}

func rate(secondsEach float64) string {
	return humanize.Commaf(must(strconv.ParseFloat(threeDigits(1/secondsEach), 64))) + "/s"
}

func megabytes(bytes float64) string { return threeDigits(bytes/1e6) + " MB" }

func threeDigits(value float64) string {
	return humanize.Ftoa(must(strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)))
}

// compare records a figure beside a peer's, and whether the ratio reaches the goal.
func (r *report) compare(work string, in unit, ours float64, peer string, theirs, goal float64) {
	var verdict string
	if goal > 0 {
		verdict = threeDigits(goal) + "x"
	}
	if theirs/ours < goal {
		verdict += ", **missed**"
	}
	r.compared = append(r.compared, fmt.Sprintf("| %s | %s | %s: %s | %sx | %s |", work, in(ours), peer, in(theirs), threeDigits(theirs/ours), verdict))
	log.Print(r.compared[len(r.compared)-1])
}

// record records a figure, and whether it is within its limit, if that is not 0.
func (r *report) record(work string, in unit, ours, limit float64) {
	var verdict string
	if limit > 0 {
		if verdict = "at most " + in(limit); ours > limit {
			verdict += ", **missed**"
		}
	}
	r.alone = append(r.alone, fmt.Sprintf("| %s | %s | %s |", work, in(ours), verdict))
	log.Print(r.alone[len(r.alone)-1])
}

func (r *report) print(out io.Writer) {
	for _, table := range [][]string{
		slices.Concat([]string{"| Work | laltweb | Peer | Ratio | Goal |", "|---|---|---|---|---|"}, r.compared),
		slices.Concat([]string{"| Work | laltweb | Goal |", "|---|---|---|"}, r.alone),
		r.grid,
	} {
		if len(table) > 2 {
			fmt.Fprint(out, strings.Join(table, "\n"), "\n\n")
		}
	}
}

// medians takes the measurements in turns, so that a slow spell of the machine
// falls on all alike, after one round that warms the page cache.
func (b *bench) medians(measurements ...func() float64) []float64 {
	return mediansOf(b.Repeats, measurements...)
}

func mediansOf(repeats int, measurements ...func() float64) []float64 {
	results := make([][]float64, len(measurements))
	for range repeats + 1 {
		for i, measure := range measurements {
			results[i] = append(results[i], measure())
		}
	}
	medians := make([]float64, len(results))
	for i, values := range results {
		medians[i] = slices.Sorted(slices.Values(values[1:]))[repeats/2]
	}
	return medians
}

func (b *bench) median(measure func() float64) float64 { return b.medians(measure)[0] }

func timed(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds()
}
