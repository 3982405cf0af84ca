package order

import (
	"fmt"
	"math"
	"strconv"

	"laltweb/internal/order/settings"
)

// neoX is EleutherAI's GPT-NeoX, which Pythia was trained with. It packs as
// Megatron does, but never keeps the last epoch apart, and a dataset reports
// one sample fewer than it has.
type neoX struct {
	packer
	deal
	accumulation int64
	// One of iterations and epochs is 0.
	iterations, epochs int64
	// weights are normalized, and nil for a data_path, which is no blend.
	weights []float64
}

func readNeoX(p *planner) trainer {
	if p.Get("version").Version().Before(1, 0) {
		p.Get("version").Failf("1.0 or later")
	}
	p.Get("pack_impl").Choice("packed")
	p.Get("dataset_impl").Choice("gpt2")
	p.Get("train_impl").Choice("normal")
	p.Refuse("weighs the datasets otherwise", "weight_by_num_documents")
	p.Refuse("replaces the data", "pos_train_data_paths", "neg_train_data_paths")
	p.Refuse("shortens the rows", "curriculum_learning.enabled")
	p.Refuse("packs around masked labels", "train_label_data_paths")
	if !p.Get("allow_chopped").Or(true).Bool() {
		p.Failf("allow_chopped is false, which skips long documents; laltweb cannot replay that")
	}
	n := &neoX{}
	n.seed, n.seqLength = uint64(p.Get("seed").Or(1234).Int(0, math.MaxUint32)), p.Get("seq_length").Count()
	if epochs, iterations := p.Get("train_epochs"), p.Get("train_iters"); epochs.Given() && iterations.Given() {
		p.Failf("train_iters and train_epochs are both set, but GPT-NeoX takes only one")
	} else if epochs.Given() {
		n.epochs = epochs.Count()
	} else {
		n.iterations = iterations.Count()
	}
	n.readBatch(p)
	n.readData(p)
	return n
}

// readBatch works out the batch from any three of its size and its three factors, as DeepSpeed does.
func (n *neoX) readBatch(p *planner) {
	total, micro := p.Get("train_batch_size"), p.Get("train_micro_batch_size_per_gpu")
	accumulation := p.Get("gradient_accumulation_steps")
	n.ranks = p.ranks(p.Get("model_parallel_size"), p.Get("pipe_parallel_size"))
	n.accumulation = accumulation.Or(1).Count()
	switch {
	case !total.Given() && n.ranks == 0:
		p.Failf("data_parallel_size is missing, and so is train_batch_size; the size of a step needs one of them")
	case !total.Given():
		n.microBatch = micro.Count()
	case n.ranks == 0:
		n.microBatch = micro.Count()
		n.ranks = total.Count() / p.product(n.microBatch, n.accumulation)
	case !micro.Given():
		n.microBatch = total.Count() / p.product(n.ranks, n.accumulation)
	default:
		n.microBatch = micro.Count()
		n.accumulation = accumulation.Or(max(1, total.Count()/p.product(n.microBatch, n.ranks))).Count()
	}
	if size := p.product(n.microBatch, n.ranks, n.accumulation); total.Given() && total.Count() != size {
		total.Failf("train_micro_batch_size_per_gpu times gradient_accumulation_steps times data_parallel_size")
	}
}

func (n *neoX) readData(p *planner) {
	single, several, weights, split := p.Get("data_path"), p.Get("train_data_paths"), p.Get("train_data_weights"), p.Get("split")
	if !several.InUse() {
		if n.epochs > 0 {
			p.Failf("train_epochs is set with data_path, which laltweb cannot replay; only with train_data_paths")
		}
		shares := readSplit(split)
		n.split = splitByCounts(normalize(shares, p.pythonSum(shares, "split")))
		p.indexedInput(single.Text())
		return
	}
	n.split = everything
	for _, prefix := range several.List() {
		p.indexedInput(prefix)
		n.weights = append(n.weights, 1)
	}
	if weights.InUse() && len(weights.Fields()) != len(n.weights) {
		weights.Failf("one number for each of the %d train_data_paths", len(n.weights))
	} else if weights.InUse() && n.epochs == 0 {
		for i, field := range weights.Fields() {
			n.weights[i] = field.Float()
		}
	}
	p.checkBlend("train_data_weights", len(n.weights), n.weights)
	if n.epochs == 0 {
		n.weights = normalize(n.weights, p.pythonSum(n.weights, "train_data_weights"))
	}
}

// pythonSum returns the sum of the Python that ran the trainer, with a note if that had to be guessed and matters.
func (p *planner) pythonSum(values []float64, name string) func([]float64) float64 {
	version := p.Get("python_version").Version()
	if version == settings.Newest && plainSum(values) != compensatedSum(values) {
		p.assume(`Python 3.12 or later, which adds up %s otherwise than earlier ones; python_version = "3.11" says so`, name)
	}
	if version.Before(3, 12) {
		return plainSum
	}
	return compensatedSum
}

// blend returns the run's datasets, shuffled but not yet interleaved.
func (n *neoX) blend(b *builder, samples int64) (mix *blend, err error) {
	mix, requests := &blend{weights: []float64{1}}, []int64{samples}
	role := func(int) string { return "train" }
	if n.weights != nil {
		mix.weights, requests = normalize(n.weights, pairwiseSum), nil
		for _, weight := range n.weights {
			requests = append(requests, withFixedSurplus(samples, weight))
		}
		role = func(i int) string { return "train_" + strconv.Itoa(i) }
	}
	if mix.members, err = n.packAll(b, requests); err != nil {
		return nil, err
	}
	var report cacheReport
	defer report.finish(b)
	if err := n.useIndexMaps(b, &report, mix.members, role); err != nil {
		return nil, err
	}
	for _, member := range mix.members {
		if member.samples < 2 {
			return nil, fmt.Errorf("%s gives only %d sample, and GPT-NeoX needs two", member.file.Dataset, member.samples)
		}
		mix.length += member.samples - 1
	}
	return mix, nil
}

func (n *neoX) build(b *builder) (loader, error) {
	size := n.round() * n.accumulation
	mix, err := n.blend(b, n.iterations*size)
	if err != nil {
		return nil, err
	}
	l := &neoXLoader{deal: n.deal, blend: mix, size: size, count: n.iterations, pass: mix.length / n.round() * n.round()}
	if n.epochs > 0 || l.pass == 0 {
		l.count = mix.length / n.round() * n.epochs / n.accumulation
	}
	if err := b.reserve(float64(l.count)*float64(size), 0, "rows"); err != nil {
		return nil, err
	} else if l.count*size > l.pass {
		b.assume("the same order repeats after %d rows; a run that was resumed repeats from where it resumed instead", l.pass)
	}
	return l, mix.interleave(b, min(l.pass, l.count*size))
}

type neoXLoader struct {
	deal
	blend *blend
	// size is the rows of a step, and pass those after which the order repeats.
	count, size, pass int64
}

func (l *neoXLoader) steps() int64 { return l.count }

func (l *neoXLoader) draw(slots []slot, step int64) []slot {
	for j := range l.size {
		i, item := l.blend.at((step*l.size + j) % l.pass)
		member := l.blend.members[i]
		if item >= member.samples {
			item %= member.samples - 1
		}
		slots = append(slots, l.slot(j, i, member.place(item)))
	}
	return slots
}
