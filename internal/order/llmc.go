package order

import (
	"cmp"
	"fmt"
	"slices"

	"laltweb/internal/order/random"
	"laltweb/internal/order/settings"
)

// llmc is the data loader of llm.c, in C or in Python. A shard is cut into
// slots of one micro-batch for all ranks, and each rank walks the shards and
// slots on its own.
type llmc struct {
	deal
	seqLength, microSteps int64
	// count is -1 for one epoch.
	count           int64
	shuffle, python bool
}

func readLLMC(p *planner) trainer {
	p.Refuse("trains on one batch", "overfit_single_batch", "a")
	t := &llmc{shuffle: p.Get("should_shuffle").Or(true).Bool(), count: p.Get("steps", "max_steps", "x").Or(-1).Int(-1, settings.MaxCount)}
	t.read(p, p.Get("T", "sequence_length").Or(1024), p.Get("total_batch_size", "d"))
	return t
}

func readLLMCPython(p *planner) trainer {
	// The script's own flags default to overfitting, but the loader's arguments, B and T, know nothing of that.
	if overfit := p.Get("overfit_single_batch"); overfit.Or(!p.Get("B").Given()).Bool() {
		p.Failf("overfit_single_batch is not set to 0, so train_gpt2.py trains on one batch; laltweb cannot replay that")
	}
	p.Refuse("train_gpt2.py does not have", "should_shuffle")
	t := &llmc{python: true, count: p.Get("steps", "num_iterations").Or(10).Count()}
	total := p.Get("total_batch_size")
	if !p.Get("B").Given() {
		total = total.Or(256)
	}
	t.read(p, p.Get("T", "sequence_length").Or(64), total)
	return t
}

func (t *llmc) read(p *planner, seqLength, total settings.Value) {
	t.seqLength = seqLength.Count()
	t.deal = deal{p.Get("B", "batch_size").Or(4).Count(), p.orOneRank(p.processes("num_processes", "pn"), "num_processes", rowsDiffer)}
	round := p.product(t.microBatch, t.ranks) * t.seqLength
	if t.microSteps = 1; total.Given() && total.Text() != "-1" {
		tokens := total.Count()
		if t.microSteps = tokens / round; tokens%round != 0 {
			total.Failf("a multiple of the %d tokens in one micro-batch of all ranks", round)
		}
	}
	p.product(t.microBatch, t.ranks, t.microSteps)
	p.input(Input{Path: p.resolve(p.Get("input_bin", "i").Text(), ""), Several: true})
}

// A visit is the slot that one rank reads in one micro-step.
type visit struct{ shard, slot uint32 }

func (t *llmc) build(b *builder) (loader, error) {
	// A glob sorts by bytes, so shard 10 comes before shard 2.
	files := slices.SortedFunc(slices.Values(b.Files[0]), func(x, y File) int {
		return cmp.Compare(x.shard().Files[0].Path(), y.shard().Files[0].Path())
	})
	sizes, slotTokens := b.addFlat(files, t.seqLength, t.seqLength+1), t.round()*t.seqLength
	for i, size := range sizes {
		if shard := files[i].shard(); shard.Format != "llmc" {
			return nil, fmt.Errorf("%s is in the %s format, but this trainer reads llmc files", shard.Path, shard.Format)
		} else if size <= slotTokens {
			return nil, fmt.Errorf("%s has %d tokens, but llm.c needs %d in each shard", shard.Path, size, slotTokens+1)
		}
	}
	l := &llmcLoader{llmc: *t, visits: make([][]visit, t.ranks)}
	if l.count < 0 {
		l.count = b.run.held() / (slotTokens * t.microSteps)
	}
	if err := b.reserve(float64(l.count)*float64(t.microSteps*t.ranks), 8, "micro-batches"); err != nil {
		return nil, err
	}
	for rank := range t.ranks {
		l.visits[rank] = t.walk(rank, sizes, l.count*t.microSteps)
	}
	return l, b.ctx.Err()
}

// walk returns a rank's first n visits.
func (t *llmc) walk(rank int64, sizes []int64, n int64) []visit {
	generator, shards := random.NewMT(uint64(42+rank)), random.Identity(int64(len(sizes)))
	visits := make([]visit, 0, n)
	for {
		if t.shuffle {
			random.ShuffleModulo(generator, shards) // Each epoch shuffles what the last one left.
		}
		for _, shard := range shards {
			usable := sizes[shard] - 1
			if t.python {
				usable -= rank * t.microBatch * t.seqLength
			}
			slots := random.Identity(max(1, usable/(t.round()*t.seqLength)))
			if t.shuffle {
				random.ShuffleModulo(generator, slots)
			}
			for _, slot := range slots {
				if int64(len(visits)) == n {
					return visits
				}
				visits = append(visits, visit{shard, slot})
			}
		}
	}
}

type llmcLoader struct {
	llmc
	visits [][]visit
}

func (l *llmcLoader) steps() int64 { return l.count }

func (l *llmcLoader) draw(slots []slot, step int64) []slot {
	for j := range l.microSteps * l.round() {
		s := l.slot(j, 0, 0)
		v := l.visits[s.rank][step*l.microSteps+int64(s.micro)]
		s.stream, s.at = int32(v.shard), (int64(v.slot)*l.round()+j%l.round())*l.seqLength
		slots = append(slots, s)
	}
	return slots
}
