// Package order replays the order in which a trainer read its data: from a step
// to the pieces of samples in its rows, and from a sample back to its steps.
// A replay is exact or refused.
//
// [NewPlan] checks a run's settings and names the files that it reads. Once
// those are open, [Plan.Build] repeats the trainer's shuffles and gives a [Run].
// Nothing here needs the tokens but one filter of TRL's.
//
// A trainer is one file. It reads its settings, and builds a [loader], which
// says at which place of which [stream] each row of a step lies.
package order

import (
	"fmt"

	"laltweb/internal/dataset"
)

// A Piece is the tokens of one sample from Start up to but excluding End.
type Piece struct {
	Index int64 `json:"index"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// A Row is one sequence of a batch.
type Row struct {
	// Micro is the micro-batch within the step, and Rank the data-parallel rank.
	Micro, Rank int
	// Source is a place in [Run.Sources].
	Source int
	// Pieces are the row's tokens, in order. None is empty.
	Pieces []Piece
}

// A Source is a dataset that a run reads.
type Source struct {
	Name string
	Data *dataset.Dataset
	// Weight is its share of a blend, or of the tokens held where there are no weights.
	Weight float64
	// Held counts the tokens that the run may draw, which leaves out a validation split.
	Held int64
}

// A Run is a replay that is ready to answer. It is safe for concurrent use.
type Run struct {
	// First is the number that the trainer's log gives its first step.
	First, Steps int64
	Sources      []Source
	// Assumed lists the guesses made, and the cached indexes that were found.
	Assumed []string

	loader  loader
	streams []stream
	size    int64
}

// A loader is a trainer's data loader, with random access. It is safe for concurrent use.
type loader interface {
	// steps returns the number of steps.
	steps() int64
	// draw appends the rows of a step, which counts from 0.
	draw(slots []slot, step int64) []slot
}

// A slot is a row that has not been looked up.
type slot struct {
	micro, rank int32
	// stream is a place in the run's streams, and at a place in that stream.
	stream int32
	at     int64
}

// Size returns the bytes of memory that the run holds.
func (r *Run) Size() int64 { return r.size }

// Last returns the number of the last step.
func (r *Run) Last() int64 { return r.First + r.Steps - 1 }

// CheckStep returns an error unless the run has a step of that number.
func (r *Run) CheckStep(step int64) error {
	if step < r.First || step > r.Last() {
		return fmt.Errorf("there is no step %d: the run's steps are %d to %d", step, r.First, r.Last())
	}
	return nil
}

// Step returns the rows of a step that exists, by micro-batch, then rank, then
// row. OLMo deals rows to the ranks in turn, and they are listed as dealt.
func (r *Run) Step(step int64) []Row {
	slots := r.loader.draw(nil, step-r.First)
	rows := make([]Row, len(slots))
	for i, s := range slots {
		from := r.streams[s.stream]
		rows[i] = Row{Micro: int(s.micro), Rank: int(s.rank), Source: from.source(), Pieces: from.pieces([]Piece{}, s.at)}
	}
	return rows
}
