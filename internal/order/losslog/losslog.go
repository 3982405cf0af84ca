// Package losslog reads the losses that a trainer logged, and finds their spikes.
package losslog

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// MaxPoints bounds the losses in one log.
const MaxPoints = 20_000_000

// A Point is the loss logged at a step. It may be NaN or infinite.
type Point struct {
	Step int64
	Loss float64
}

// A Log is a run's losses, with one point at most for each step, in order.
type Log struct {
	Points []Point
	Spikes []Spike
	// Planned is the number of steps that the log says the run has, or 0.
	Planned int64
}

// Size returns the bytes of memory that the log holds.
func (l *Log) Size() int64 { return 16*int64(cap(l.Points)) + 40*int64(cap(l.Spikes)) }

// Read parses UTF-8 text. By its name it is a table, JSON, or else what a trainer printed.
func Read(name string, text io.Reader) (*Log, error) {
	read := readPrinted
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv":
		read = readTable
	case ".json", ".jsonl":
		read = readJSON
	}
	log := &Log{}
	if err := read(log, text); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	finished := New(log.Points)
	finished.Planned = log.Planned
	return finished, nil
}

// New makes a log of points in the order in which they were logged. Where a run
// was restarted and logged a step again, the later loss counts.
func New(points []Point) *Log {
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Step, b.Step) })
	slices.Reverse(points) // Compacting keeps the first of equals.
	points = slices.CompactFunc(points, func(a, b Point) bool { return a.Step == b.Step })
	slices.Reverse(points)
	return &Log{Points: points, Spikes: findSpikes(points)}
}

func (l *Log) add(step int64, loss float64) error {
	if len(l.Points) == MaxPoints {
		return fmt.Errorf("it has over %d losses, which is the limit", MaxPoints)
	}
	l.Points = append(l.Points, Point{step, loss})
	return nil
}

// Between returns the points from one step to another.
func (l *Log) Between(first, last int64) []Point {
	from := sort.Search(len(l.Points), func(i int) bool { return l.Points[i].Step >= first })
	to := sort.Search(len(l.Points), func(i int) bool { return l.Points[i].Step > last })
	return l.Points[from:max(from, to)]
}

// parseLoss also reads the -nan that C prints.
func parseLoss(text string) (float64, bool) {
	if text == "-nan" {
		text = "nan"
	}
	loss, err := strconv.ParseFloat(text, 64)
	return loss, err == nil
}
