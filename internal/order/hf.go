package order

import (
	"fmt"
	"math"

	"laltweb/internal/order/random"
	"laltweb/internal/order/settings"
	"laltweb/internal/pool"
)

// hfTrainer is the Trainer of Hugging Face's transformers, over accelerate.
// Each epoch is a permutation of the rows, cut into rounds of one micro-batch
// for each rank. No step spans two epochs.
type hfTrainer struct {
	deal
	seed         uint64
	accumulation int64
	dropLast     bool
	// maxSteps overrides epochs if it is above 0.
	maxSteps int64
	epochs   float64
}

func readHFTrainer(p *planner) trainer {
	return readTrainingArguments(p, p.Get("transformers_version", "version"))
}

func readTrainingArguments(p *planner, version settings.Value) *hfTrainer {
	p.Refuse("groups the rows by length", "group_by_length", "batch_rebalance")
	p.Refuse("deals the rows otherwise", "split_batches", "dispatch_batches", "accelerator_config.split_batches", "accelerator_config.dispatch_batches")
	p.Refuse("reads an iterable dataset", "streaming", "dataset_streaming")
	p.Refuse("leaves rows out before the Trainer gets them", "max_train_samples")
	p.Refuse("changes the batch size", "auto_find_batch_size")
	p.Get("train_sampling_strategy").Choice("random")
	for _, name := range []string{"even_batches", "use_seedable_sampler", "dataloader_in_order"} {
		if setting := p.Get(name, "accelerator_config."+name); !setting.Or(true).Bool() {
			p.Failf("%s is false, which orders the rows otherwise; laltweb cannot replay that", setting.Name)
		}
	}
	if config := p.Get("accelerator_config"); config.Given() {
		config.Failf("its settings themselves, not a file")
	}
	if p.Get("resume_from_checkpoint").InUse() {
		p.Refuse("starts the epoch anew on resuming", "ignore_data_skip")
	}

	t := &hfTrainer{
		accumulation: p.Get("gradient_accumulation_steps").Or(1).Count(), dropLast: p.Get("dataloader_drop_last").Bool(),
		maxSteps: p.Get("max_steps").Or(-1).Int(-1, settings.MaxCount), epochs: p.Get("num_train_epochs").Or(3).Float(),
	}
	t.seed = uint64(p.Get("data_seed").Or(p.Get("seed").Or(42).Int(0, math.MaxUint32)).Int(0, math.MaxInt64))
	if parallel := p.Get("data_parallel_size", "dp_world_size"); !parallel.Given() {
		p.Refuse("hides the number of ranks unless data_parallel_size gives it", "parallelism_config")
	}
	t.ranks = p.orOneRank(p.ranks(p.Get("tp_size")), "world_size", rowsDiffer)
	// One process with several GPUs draws a batch for all of them at once.
	gpus := max(1, p.Get("n_gpu", "_n_gpu").Or(1).Int(0, maxRows))
	t.microBatch = p.product(p.Get("per_device_train_batch_size").Or(8).Count(), gpus)
	p.product(t.microBatch, t.ranks, t.accumulation)

	if v := version.Version(); v.Before(4, 46) {
		p.Failf("%s is %s, and transformers before 4.46 ordered the rows otherwise; laltweb cannot replay that", version.Name, version.Text())
	} else if v.Before(4, 57) && t.accumulation > 1 {
		p.Failf("%s is %s, and transformers before 4.57 cut epochs otherwise when gradient_accumulation_steps is above 1; laltweb cannot replay that",
			version.Name, version.Text())
	} else if v == settings.Newest {
		p.assume("transformers 4.57 or later")
	}
	p.assume("train_dataset holds the rows as the Trainer got them, after the script's own filters and shuffles")
	name := p.Get("train_dataset", "train_file", "dataset_name").Text()
	p.input(Input{Path: p.resolve(name, ""), Several: true, Indexed: true, Name: name})
	return t
}

func (t *hfTrainer) build(b *builder) (loader, error) {
	file := b.Files[0][0]
	b.addSamples(file, math.MaxInt64)
	return t.permute(b, file.Data.Len())
}

// checkShardOrder returns an error if the rows' numbers are in doubt. load_dataset sorts file names
// by their bytes, and laltweb by the numbers in them. A saved dataset lists its Arrow files itself.
func checkShardOrder(files []File) error {
	for i := 1; i < len(files); i++ {
		if before, after := files[i-1].shard(), files[i].shard(); after.Format != "arrow" && after.Path < before.Path {
			return fmt.Errorf("%s comes before %s by its number, but after it as load_dataset sorts names; pad the numbers with zeros", before.Path, after.Path)
		}
	}
	return nil
}

// permute shuffles that many rows for each epoch.
func (t *hfTrainer) permute(b *builder, rows int64) (*hfLoader, error) {
	if err := checkShardOrder(b.Files[0]); err != nil {
		return nil, err
	}
	l := &hfLoader{deal: t.deal, size: t.round() * t.accumulation, drawn: rows}
	if t.dropLast {
		l.drawn = rows / t.round() * t.round()
	} else if t.ranks > 1 {
		l.drawn = ceilDiv(rows, t.round()) * t.round()
	}
	if l.perEpoch = ceilDiv(l.drawn, l.size); l.perEpoch == 0 {
		return l, nil
	}
	if l.count = t.maxSteps; l.count <= 0 {
		l.count = int64(min(math.Ceil(t.epochs*float64(l.perEpoch)), 1<<53))
	}
	epochs := ceilDiv(l.count, l.perEpoch)
	if err := reservePermutations(b, epochs, rows); err != nil {
		return nil, err
	}
	l.permutations = make([][]uint32, epochs)
	b.Progress.Expect(epochs)
	return l, pool.Parallel(b.ctx, int(epochs), func(_, epoch int) error {
		l.permutations[epoch] = random.Randperm(t.seed+uint64(epoch), rows)
		b.Progress.Advance(1)
		return nil
	})
}

type hfLoader struct {
	deal
	// size is the rows of a whole step, and drawn those of an epoch.
	size, drawn     int64
	count, perEpoch int64
	permutations    [][]uint32
}

func (l *hfLoader) steps() int64 { return l.count }

func (l *hfLoader) draw(slots []slot, step int64) []slot {
	permutation, first := l.permutations[step/l.perEpoch], step%l.perEpoch*l.size
	for j := range min(l.size, l.drawn-first) {
		// A short last round is filled from the start of the permutation.
		slots = append(slots, l.slot(j, 0, int64(permutation[(first+j)%int64(len(permutation))])))
	}
	return slots
}
