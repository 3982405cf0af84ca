package api

import (
	"bufio"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"laltweb/internal/budget"
	"laltweb/internal/dataset"
	"laltweb/internal/export"
	"laltweb/internal/query"
	"laltweb/internal/vocab"
)

const (
	maxBatchSize = 100_000
	// oversizedReply is the bytes that arrays may take when they are alone, however small the budget.
	oversizedReply = 128 << 20
)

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
		count := min(size, subset.Len())
		if err := rq.reserveIndices(count); err != nil {
			return err
		} else if err := rq.takeTurnFor(count * itemBytes); err != nil {
			return err
		}
		var epoch int64
		indices, epoch = subset.Batch(uint64(seed), step, size)
		drawn = draw{&seed, &step, &epoch}
		rq.w.Header()["X-Seed"] = []string{strconv.FormatInt(seed, 10)}
	}
	if format == "json" {
		return rq.sendSampleList(indices, v, drawn)
	}
	v.Include = export.Include{}
	list, err := rq.lookUp(indices, v)
	if err != nil {
		return err
	}
	read := func(ws *workspace, extras dataset.Extras) ([]dataset.Sample, error) {
		err := list.Read(&ws.Buffers, extras)
		return ws.Samples, err
	}
	return rq.sendArrays(unreadRows{[]*dataset.Dataset{d}, int64(len(indices)), list.Tokens, list.Longest, read}, pad, format)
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

// unreadRows are the rows of a matrix, which have been looked up in some datasets.
type unreadRows struct {
	datasets               []*dataset.Dataset
	count, tokens, longest int64
	read                   func(*workspace, dataset.Extras) ([]dataset.Sample, error)
}

func (rq *request) sendArrays(rows unreadRows, pad padding, format string) error {
	width := (rows.longest + pad.multipleOf - 1) / pad.multipleOf * pad.multipleOf
	cells := width * rows.count
	if err := checkReplySize(cells); err != nil {
		return err
	}
	d, all := rows.datasets[0], format == "npz"
	var extras dataset.Extras
	for _, d := range rows.datasets {
		extras.Labels = extras.Labels || all && d.MaskName() != ""
		extras.Attention = extras.Attention || all && slices.ContainsFunc(d.Shards, (*dataset.Shard).MarksPadding)
	}
	// A matrix is made whole, and once more to transpose it.
	memory := query.ReadMemory(rows.count, rows.tokens, extras) + 8*cells
	if most := max(budget.Replies.Limit(), oversizedReply); memory > most {
		return overLimit("the arrays would take %s, and --memory leaves %s for them; give a smaller size or max_len, or ask for JSON",
			humanize.Bytes(uint64(memory)), humanize.Bytes(uint64(most)))
	}
	if err := rq.reserveToRead(d, memory); err != nil {
		return err
	}
	ws := rq.workspace()
	defer rq.recycle(ws)
	samples, err := rows.read(ws, extras)
	if err != nil {
		return err
	}
	batch := export.Batch{Samples: samples, Width: int(width), TimeMajor: pad.timeMajor, Wide: slices.ContainsFunc(rows.datasets, export.NeedsInt64)}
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
