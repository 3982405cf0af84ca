// Package scan is the one driver of every pass over a dataset's tokens. It cuts
// the shards into parts, hands the parts to the pool's workers, and caches and
// merges what they find.
//
// [Walk] and [Collect] always read. An [Analysis] reads only what its cache lacks.
package scan

import (
	"context"
	"errors"
	"sync"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
)

// A Part is a run of whole samples of one shard, with its place in the dataset.
type Part struct {
	dataset.Part
	// ShardIndex is the shard's place in the dataset.
	ShardIndex int
	// Base is the number in the dataset of the shard's first sample, so a
	// block's sample i is the dataset's sample Base+block.First+i.
	Base int64
}

// Parts returns the parts of all of d's shards, in order.
func Parts(d *dataset.Dataset) (parts []Part) {
	for shard := range d.Shards {
		parts = append(parts, ShardParts(d, shard)...)
	}
	return parts
}

// ShardParts returns the parts of one of d's shards, in order.
func ShardParts(d *dataset.Dataset, shard int) (parts []Part) {
	for _, part := range d.Shards[shard].Parts() {
		parts = append(parts, Part{Part: part, ShardIndex: shard, Base: d.FirstSample(shard)})
	}
	return parts
}

// PartOf returns the part that is just the samples from first up to end, which lie in one shard.
func PartOf(d *dataset.Dataset, first, end int64) Part {
	shard, local := d.ShardOf(first)
	start, _ := d.Span(first)
	lastStart, lastLength := d.Span(end - 1)
	run := dataset.Run{First: local, End: local + end - first}
	return Part{Part: dataset.Part{Shard: d.Shards[shard], Run: run, Tokens: lastStart + lastLength - start}, ShardIndex: shard, Base: first - local}
}

// Options say how blocks are read. The zero value reads only the ids.
type Options struct {
	dataset.Extras
	// Progress is told of the tokens to read, and advances by those read.
	Progress *dataset.Progress
	// BlockTokens overrides the size of a block, so that tests can force fragments.
	BlockTokens int64
}

// A Task is one part in the hands of a worker.
type Task struct {
	Part
	// Index is the part's place among the parts being walked.
	Index int

	ctx     context.Context
	scanner *dataset.Scanner
}

// Blocks calls visit with each block of the part, in order, until visit fails.
// A nil result also means that the files were unchanged throughout.
func (t *Task) Blocks(visit func(*dataset.Block) error) error { return t.BlocksOf(t.Part.Part, visit) }

// BlocksOf is [Task.Blocks] for another part, such as the other side of a pair.
func (t *Task) BlocksOf(part dataset.Part, visit func(*dataset.Block) error) error {
	return t.scanner.Scan(t.ctx, part, visit)
}

// Context returns that of the walk.
func (t *Task) Context() context.Context { return t.ctx }

// A Visitor reads a part and returns what it found. Each worker has its own
// visitor, which may keep buffers between parts. It must not use the pool.
type Visitor[R any] func(*Task) (R, error)

// ErrStop lets a visitor end a walk early and without failure. The parts
// that have started still finish, so those visited are a prefix of the list.
var ErrStop = errors.New("the scan has found enough")

// Walk visits the parts in parallel, starting them in order. It calls
// newVisitor once for each worker that gets a part.
func Walk(ctx context.Context, parts []Part, options Options, newVisitor func() func(*Task) error) error {
	for _, part := range parts {
		options.Progress.Expect(part.Tokens)
	}
	type worker struct {
		visit   func(*Task) error
		scanner dataset.Scanner
	}
	workers := make([]*worker, pool.Workers())
	var started prefix
	return pool.Parallel(ctx, len(parts), func(w, i int) error {
		if !started.admit(i) {
			return nil
		}
		if workers[w] == nil {
			scanner := dataset.Scanner{Extras: options.Extras, Progress: options.Progress, BlockTokens: options.BlockTokens}
			workers[w] = &worker{visit: newVisitor(), scanner: scanner}
		}
		err := workers[w].visit(&Task{Part: parts[i], Index: i, ctx: ctx, scanner: &workers[w].scanner})
		if errors.Is(err, ErrStop) {
			started.close()
			return nil
		}
		return err
	})
}

// Collect is [Walk] that returns each part's result. A visitor that returns
// [ErrStop] has its result kept, and the parts not visited have the zero value.
func Collect[R any](ctx context.Context, parts []Part, options Options, newVisitor func() Visitor[R]) ([]R, error) {
	results := make([]R, len(parts))
	err := Walk(ctx, parts, options, func() func(*Task) error {
		visit := newVisitor()
		return func(task *Task) (err error) {
			results[task.Index], err = visit(task)
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// A prefix is the parts up to the furthest that has started. Once closed, it stops growing.
type prefix struct {
	mu     sync.Mutex
	length int
	closed bool
}

func (p *prefix) admit(i int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.length = max(p.length, i+1)
	}
	return i < p.length
}

func (p *prefix) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
}
