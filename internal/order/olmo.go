package order

import (
	"math"
	"slices"
	"strings"

	"laltweb/internal/order/settings"
)

// olmo is the trainer in AI2's OLMo repository.
type olmo struct {
	instances
	saveFolder string
}

func readOLMo(p *planner) trainer {
	p.Get("version") // All versions shuffle alike.
	p.Refuse("replaces the list of files", "data.datasets", "data.custom_dataset")
	p.Refuse("skips part of the order", "fast_forward_batches", "epoch")
	t := &olmo{instances: instances{
		seed:      uint64(p.Get("data.seed", "seed").Or(6198).Int(0, math.MaxInt64)),
		seqLength: p.Get("max_sequence_length", "model.max_sequence_length").Or(1024).Count(),
		size:      p.Get("global_train_batch_size").Or(512).Int(1, maxRows),
		dropLast:  p.Get("drop_last", "data.drop_last").Bool(), chunk: 1,
	}}
	effect := onlyLabelsDiffer
	if !t.dropLast {
		effect += ", but for the padding of an epoch's last"
	}
	if t.ranks = p.orOneRank(p.ranks(), "world_size", effect); t.size%t.ranks != 0 {
		p.Failf("a global_train_batch_size of %d is no multiple of the world_size of %d", t.size, t.ranks)
	}
	t.microBatch = p.Get("device_train_microbatch_size").Or(t.size).Count()
	t.readPaths(p, p.Get("paths", "data.paths"), p.Get("memmap_dtype", "data.memmap_dtype"))

	duration := p.Get("max_duration", "epochs")
	if text := duration.Or(10_000).Text(); duration.Name == "epochs" || strings.HasSuffix(text, "ep") {
		t.readDuration(duration, strings.TrimSuffix(text, "ep"), "epochs")
	} else if tokens, ok := strings.CutSuffix(text, "T"); ok {
		t.readDuration(duration, tokens, "tokens")
	} else {
		t.readDuration(duration, text, "steps")
	}
	if stop := p.Get("stop_at"); stop.Given() {
		t.maxSteps = min(t.maxSteps, stop.Int(1, settings.MaxCount))
	}
	if folder := p.Get("save_folder"); folder.Given() {
		t.saveFolder = p.resolve(folder.Text(), "")
	}
	return t
}

func (t *olmo) build(b *builder) (loader, error) {
	l, err := t.shuffle(b)
	if err != nil || l.count == 0 {
		return l, err
	}
	return l, t.useCache(b, l)
}

// useCache holds the order against train_data/global_indices.npy. OLMo
// overwrites that file at each epoch and records no number in it, so it can
// replace the order only where the run has one epoch and the file is surely its own.
func (t *olmo) useCache(b *builder, l *instanceLoader) error {
	const what = "the shuffle"
	folder, own := b.folder(join(t.saveFolder, "train_data")), t.saveFolder != ""
	if !own {
		folder = b.folder(join(b.Files[0][0].shard().Files[0].Folder().Path(), "train_data"))
	}
	if folder == nil || folder.File("global_indices.npy") == nil {
		return nil
	}
	var report cacheReport
	defer report.finish(b)
	cached, err := l.loadOrder(b, folder.File("global_indices.npy"))
	matches := func(order []uint32) bool { return slices.Equal(cached, order[:len(cached)]) }
	switch {
	// At the end of an epoch OLMo shuffles for the next, even if the run then stops.
	case err == nil && (slices.ContainsFunc(l.orders, matches) || matches(l.order(len(l.orders)))):
		return report.add(b, what, false, nil)
	case err == nil && own && len(l.orders) == 1:
		copy(l.orders[0], cached)
		return report.add(b, what, true, nil)
	case err != nil && own:
		return report.add(b, what, false, err)
	}
	report.foreign = []string{what}
	return nil
}
