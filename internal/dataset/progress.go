package dataset

import "sync/atomic"

// Progress is how far a job has come, in a unit of the job's choosing. A nil
// Progress ignores what it is told.
type Progress struct {
	done, total atomic.Int64
}

// Expect adds n to the work that there is to do.
func (p *Progress) Expect(n int64) {
	if p != nil {
		p.total.Add(n)
	}
}

// Advance adds n to the work done.
func (p *Progress) Advance(n int64) {
	if p != nil {
		p.done.Add(n)
	}
}

// Fraction returns the share done, from 0 to 1.
func (p *Progress) Fraction() float64 {
	return min(float64(p.done.Load())/float64(max(p.total.Load(), 1)), 1)
}
