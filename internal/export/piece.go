package export

import "laltweb/internal/dataset"

// A piece is some samples of one input shard, in the file's order, that are
// loaded together. A long piece is one sample that is too large for that.
type piece struct {
	shard *dataset.Shard
	// base is the number in the dataset of the shard's first sample, and end that of the next shard's.
	base, end int64
	// indices are numbers in the dataset.
	indices []int64
	tokens  int64
	// maxTokens and maxSamples are what a piece of this shard may hold.
	maxTokens  int64
	maxSamples int
	// measures has each sample's, if they are included.
	measures [][]byte
}

func (p *piece) long() bool { return p.tokens > p.maxTokens }

// take adds as many of some samples as fit, and returns their number. An empty piece takes at least one.
func (p *piece) take(indices, lengths []int64) (n int) {
	tokens := p.tokens
	for room := min(len(indices), p.maxSamples-len(p.indices)); n < room && indices[n] < p.end; n++ {
		if tokens+lengths[n] > p.maxTokens && len(p.indices)+n > 0 {
			break
		}
		tokens += lengths[n]
	}
	p.indices, p.tokens = append(p.indices, indices[:n]...), tokens
	return n
}

// denseRun returns the run that has the piece's samples, and whether a scan is the way to read them.
func (p *piece) denseRun() (run dataset.Run, dense bool) {
	run = dataset.Run{First: p.indices[0] - p.base, End: p.indices[len(p.indices)-1] - p.base + 1}
	start, _ := p.shard.Samples().Span(run.First)
	lastStart, lastLength := p.shard.Samples().Span(run.End - 1)
	return run, !p.long() && lastStart+lastLength-start+run.End-run.First <= maxOverread*(p.tokens+int64(len(p.indices)))
}
