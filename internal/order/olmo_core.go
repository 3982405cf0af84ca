package order

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"laltweb/internal/order/settings"
	"laltweb/internal/storage"
)

// olmoCore is AI2's OLMo-core, with its dataset of fixed sequence length. Its
// epochs count from 1, its batch sizes are in tokens, and it always drops a partial batch.
type olmoCore struct {
	instances
	workFolder string
}

func readOLMoCore(p *planner) trainer {
	p.Get("version") // All versions shuffle alike.
	p.Refuse("mixes the files", "mix", "dataset.mix", "source_mixture_config", "dataset.source_mixture_config")
	p.Get("dataset.name").Choice("fsl")
	if class := p.Get("dataset._CLASS_"); class.Given() {
		if name := class.Text()[strings.LastIndex(class.Text(), ".")+1:]; name != "NumpyFSLDatasetConfig" && name != "NumpyDatasetConfig" {
			p.Failf("the dataset is a %.60s, but laltweb can replay only NumpyFSLDatasetConfig", name)
		}
	}
	p.Get("shuffle", "data_loader.shuffle").Choice("true")
	t := &olmoCore{instances: instances{
		seed:      uint64(p.Get("seed", "data_loader.seed").Int(0, math.MaxInt64)),
		seqLength: p.Get("sequence_length", "dataset.sequence_length").Count(), firstEpoch: 1, dropLast: true,
	}}
	rows := func(tokens settings.Value) int64 {
		count := tokens.Int(1, maxRows*t.seqLength)
		if count%t.seqLength != 0 {
			tokens.Failf("in tokens, a multiple of the sequence_length of %d", t.seqLength)
		}
		return max(1, count/t.seqLength)
	}
	t.size = rows(p.Get("global_batch_size", "data_loader.global_batch_size"))
	t.chunk = rows(p.Get("max_target_sequence_length", "dataset.max_target_sequence_length").Or(t.seqLength))
	t.microBatch = rows(p.Get("rank_microbatch_size", "train_module.rank_microbatch_size", "trainer.rank_microbatch_size").Or(t.size * t.seqLength))
	ranks := p.ranks(p.Get("train_module.tp_config.degree"), p.Get("train_module.cp_config.degree"), p.Get("train_module.pp_config.degree"))
	if t.ranks = p.orOneRank(ranks, "dp_world_size", onlyLabelsDiffer); t.size%t.ranks != 0 {
		p.Failf("a global_batch_size of %d rows is no multiple of the dp_world_size of %d", t.size, t.ranks)
	}
	t.readPaths(p, p.Get("paths", "dataset.paths"), readCoreDType(p))

	if duration := p.Get("epochs", "trainer.max_duration.value", "max_duration.value").Or(1); duration.Name == "epochs" {
		t.readDuration(duration, duration.Text(), "epochs")
	} else {
		t.readDuration(duration, duration.Text(), p.Get("trainer.max_duration.unit", "max_duration.unit").Choice("steps", "tokens", "epochs"))
	}
	if folder := p.Get("work_dir", "data_loader.work_dir", "dataset.work_dir"); folder.Given() {
		t.workFolder = p.resolve(folder.Text(), "")
	}
	return t
}

// readCoreDType returns the type that is given, or else the narrowest that holds the vocabulary.
func readCoreDType(p *planner) settings.Value {
	dtype, vocabulary := p.Get("dtype", "dataset.dtype"), p.Get("vocab_size", "dataset.tokenizer.vocab_size")
	switch {
	case dtype.Given() || !vocabulary.Given():
		return dtype.Or(dtype.Text())
	case vocabulary.Count() <= 1<<8:
		return dtype.Or("uint8")
	case vocabulary.Count() <= 1<<16:
		return dtype.Or("uint16")
	}
	return dtype.Or("uint32")
}

func (t *olmoCore) build(b *builder) (loader, error) {
	l, err := t.shuffle(b)
	if err != nil {
		return nil, err
	}
	folders := t.cacheFolders(b)
	var report cacheReport
	defer report.finish(b)
	for epoch, order := range l.orders {
		name := fmt.Sprintf("dataset_size%d_epoch%d_seed%d_v1.npy", l.total, epoch+1, t.seed)
		if t.chunk > 1 {
			name = fmt.Sprintf("chunk%d_%s", t.chunk, name)
		}
		name = "global_indices_" + name
		if i := slices.IndexFunc(folders, func(f *storage.Folder) bool { return f.File(name) != nil }); i >= 0 {
			cached, err := l.loadOrder(b, folders[i].File(name))
			differs := err == nil && !slices.Equal(cached, order[:len(cached)])
			if err := report.add(b, fmt.Sprintf("epoch %d", epoch+1), differs, err); err != nil {
				return nil, err
			} else if differs {
				copy(order, cached)
			}
		}
	}
	return l, nil
}

// cacheFolders returns where the orders may be cached: in work_dir and its
// folder for each dataset, or else beside the data.
func (t *olmoCore) cacheFolders(b *builder) (folders []*storage.Folder) {
	root := b.folder(cmp.Or(t.workFolder, b.Files[0][0].shard().Files[0].Folder().Path()))
	if root == nil {
		return nil
	}
	match, _ := b.Snapshot.Match(join(root.Path(), "dataset-*/global_indices_*"))
	for _, entry := range match.Entries {
		folders = append(folders, entry.Folder)
	}
	return append(slices.Compact(folders), root)
}
