package api

import (
	"bufio"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/vocab"
)

const maxBatchSize = 100_000

// A draw says which step of which shuffle a batch is. All are nil for chosen indices.
type draw struct {
	Seed  *int64 `json:"seed"`
	Step  *int64 `json:"step"`
	Epoch *int64 `json:"epoch"`
}

// A padding says how a batch becomes a matrix.
type padding struct {
	id         *int64
	multipleOf int64
	timeMajor  bool
}

func getBatch(rq *request) error {
	indices, v, pad := rq.integers("indices"), rq.view(), rq.padding()
	size, step := rq.integer("size", 8, 1, maxBatchSize), rq.integer("step", 0, 0, unlimited)
	seed := rq.integer("seed", rand.Int64N(1<<53), 0, unlimited) //nolint:gosec // A seed is no secret.
	filter := rq.filter()
	format := choice(&rq.params, "format", "json", "npy", "npz")
	if indices != nil && (slices.ContainsFunc([]string{"size", "seed", "step"}, rq.has) || !filter.KeepsAll()) {
		rq.reject("indices names the samples, so leave out size, seed, step and the filters")
	} else if len(indices) > maxBatchSize {
		return overLimit("indices has %d; give at most %d", len(indices), maxBatchSize)
	}

	d, err := rq.openUntagged()
	if err == nil && (indices != nil || rq.has("seed")) {
		err = rq.openFiltered(filter)
	}
	if err != nil {
		return err
	}
	var drawn draw
	if indices == nil {
		subset, err := filter.Apply(rq.ctx, rq.entry)
		if err != nil {
			return err
		}
		var epoch int64
		indices, epoch = subset.Batch(uint64(seed), step, size)
		drawn = draw{&seed, &step, &epoch}
		rq.w.Header()["X-Seed"] = []string{strconv.FormatInt(seed, 10)}
	}
	if format == "json" {
		return rq.sendSampleList(d, indices, v, drawn)
	}
	return rq.sendArrays(d, indices, v, pad, format)
}

func (p *params) padding() padding {
	pad := padding{
		multipleOf: p.integer("pad_to_multiple_of", 1, 1, maxIDs),
		timeMajor:  choice(p, "layout", "batch_major", "time_major") == "time_major",
	}
	if p.has("pad_id") {
		pad.id = new(p.integer("pad_id", 0, math.MinInt32, math.MaxInt32))
	}
	return pad
}

func (rq *request) sendArrays(d *dataset.Dataset, indices []int64, v view, pad padding, format string) error {
	ws := rq.server.newWorkspace()
	defer ws.release()
	_, longest, err := ws.find(d, indices, v)
	if err != nil {
		return err
	}
	width := (longest + pad.multipleOf - 1) / pad.multipleOf * pad.multipleOf
	all := format == "npz"
	if err := ws.read(rq.Context(), width*int64(len(indices)), dataset.Extras{Labels: all, Attention: all}); err != nil {
		return err
	}
	batch := export.Batch{Samples: ws.samples, Width: int(width), TimeMajor: pad.timeMajor, Wide: export.NeedsInt64(d)}
	if pad.id != nil {
		batch.PadID = *pad.id
	} else if d.Pad != vocab.None {
		batch.PadID = d.Pad
	}

	header := rq.w.Header()
	header["Content-Type"] = binaryType
	header["Content-Disposition"] = []string{"attachment; filename=batch." + format}
	write := batch.WriteNPY
	if all {
		write = batch.WriteNPZ
	}
	out := bufio.NewWriterSize(&rq.w, 64<<10)
	return cmp.Or(write(out), out.Flush())
}
