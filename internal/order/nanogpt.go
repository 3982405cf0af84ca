package order

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"laltweb/internal/order/random"
	"laltweb/internal/order/settings"
	"laltweb/internal/pickle"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

// nanoGPT draws each row's offset from torch's global generator. That has
// first initialized the model, and on rank 0 it also serves the evaluations, so
// a replay counts their draws too.
type nanoGPT struct {
	deal
	blockSize, microSteps, count int64
	evalInterval, evalBatches    int64
	// initDraws is what building the model takes from the generator.
	initDraws int64
	valTokens int64
	torch     settings.Version
}

const nanoGPTSeed = 1337

func readNanoGPT(p *planner) trainer {
	p.First = 0
	p.Get("init_from").Choice("scratch")
	p.Get("seed").Choice(fmt.Sprint(nanoGPTSeed))
	p.Refuse("trains nothing", "eval_only")
	if device := p.Get("device").Or("cpu").Text(); p.Get("dropout").Or(0).Float() > 0 && !strings.HasPrefix(device, "cuda") {
		p.Failf(`dropout is above 0, which on the CPU draws from the generator that picks the rows; if the run was on a GPU, set device = "cuda"`)
	}
	t := &nanoGPT{
		blockSize: p.Get("block_size").Or(1024).Int(1, 1<<24), count: p.Get("max_iters").Or(600_000).Int(0, settings.MaxCount) + 1,
		evalInterval: p.Get("eval_interval").Or(2000).Count(), evalBatches: p.Get("eval_iters").Or(200).Int(0, maxRows),
		torch: p.Get("torch_version", "version").Version(),
	}
	t.deal = deal{p.Get("batch_size").Or(12).Count(), p.orOneRank(p.processes(), "world_size", rowsDiffer)}
	accumulation := p.Get("gradient_accumulation_steps").Or(40)
	if t.microSteps = accumulation.Count() / t.ranks; accumulation.Count()%t.ranks != 0 {
		accumulation.Failf("a multiple of the world_size of %d", t.ranks)
	}
	p.product(t.microBatch, accumulation.Count())

	name := p.Get("dataset").Or("openwebtext").Text()
	folder := p.resolve(name, "/train.bin")
	if _, err := p.file(join("data", name+"/train.bin")); err == nil {
		folder = p.resolve(join("data", name), "/train.bin")
	}
	p.input(Input{Path: join(folder, "train.bin"), DType: tensor.Uint16})
	if val, _, err := p.snapshot.Locate(join(folder, "val.bin")); val == nil {
		p.Failf("dataset must be a folder with train.bin and val.bin, as the size of each shapes the draws: %w", err)
	} else {
		t.valTokens = val.Size() / 2
	}
	t.countInitDraws(p, readMetaVocabSize(p, folder))
	p.assume("train.py and model.py are unchanged, and the run was not resumed, which restarts the generator")
	return t
}

// readMetaVocabSize returns the size that train.py gives the embedding.
func readMetaVocabSize(p *planner, folder string) int64 {
	given := p.Get("meta_vocab_size", "vocab_size")
	file, _, _ := p.snapshot.Locate(join(folder, "meta.pkl"))
	if given.Given() || file == nil {
		return given.Or(50304).Int(1, 1<<24)
	}
	data, err := file.ReadAll(settings.MaxFileBytes)
	var loaded any
	if err == nil {
		loaded, err = pickle.Load(data, settings.MaxFileBytes)
	}
	meta, _ := loaded.(pickle.Dict)
	if meta["vocab_size"] == nil {
		p.Failf("meta.pkl gives no vocab_size (%v); set meta_vocab_size", err)
	}
	return given.Or(meta["vocab_size"]).Int(1, 1<<24)
}

// countInitDraws follows the model's constructor. Each weight is filled once
// by its layer and again by the model's own rule, and residual projections a third time.
func (t *nanoGPT) countInitDraws(p *planner, vocabulary int64) {
	layers, width := p.Get("n_layer").Or(12).Int(1, 1024), p.Get("n_embd").Or(768).Int(4, 1<<14)
	// torch fills normal values 16 at a time, and draws the last 16 anew if some are left over.
	normal := func(size int64) int64 {
		if size < 16 {
			p.Failf("n_embd gives a tensor of under 16 values, which torch fills otherwise; laltweb cannot replay that")
		}
		return size + 16*min(size%16, 1)
	}
	square := width * width
	perLayer := 12*square + normal(3*square) + 2*normal(square) + 3*normal(4*square)
	if p.Get("bias").Bool() {
		perLayer += 9 * width
	}
	t.initDraws = vocabulary*width + 3*normal(vocabulary*width) + 2*normal(t.blockSize*width) + layers*perLayer
}

// drawsEach returns the 32-bit draws that torch.randint takes for one offset in a file.
func (t *nanoGPT) drawsEach(b *builder, tokens int64) int64 {
	switch choices := tokens - t.blockSize; {
	case choices > math.MaxUint32:
		return 2
	case choices < 1<<28 || t.torch.Before(2, 7):
		return 1
	case t.torch == settings.Newest:
		b.assume(`torch 2.7 or later, which draws otherwise than earlier ones from %d tokens; torch_version = "2.6" says so`, tokens)
	}
	return 2
}

func (t *nanoGPT) build(b *builder) (loader, error) {
	tokens := b.addFlat(b.Files[0], t.blockSize, t.blockSize+1)[0]
	if shorter := min(tokens, t.valTokens); shorter <= t.blockSize {
		return nil, fmt.Errorf("train.bin or val.bin has %d tokens, too few for a block_size of %d", shorter, t.blockSize)
	}
	l := &nanoGPTLoader{nanoGPT: t, choices: uint64(tokens - t.blockSize), width: t.drawsEach(b, tokens), tapes: make([]*random.Tape, t.ranks)}
	l.evalDraws = t.evalBatches * t.microBatch * (l.width + t.drawsEach(b, t.valTokens))
	l.cursors.New = func() any {
		return &nanoGPTCursor{make([]random.Cursor, t.ranks), make([]uint32, t.microBatch*l.width)}
	}
	draws := float64(t.count)*float64(t.microSteps*t.round()*l.width) + float64(t.count/t.evalInterval+1)*float64(l.evalDraws)
	if total := draws + float64(t.ranks)*float64(t.initDraws); total > maxDraws {
		return nil, fmt.Errorf("the model and the run take %.3g random draws, over the limit of %.3g", total, float64(maxDraws))
	} else if err := b.reserve(1, random.TapeSize(int64(draws))+t.ranks*random.TapeSize(0), "generator"); err != nil {
		return nil, err
	}
	b.Progress.Expect(t.ranks)
	return l, pool.Parallel(b.ctx, int(t.ranks), func(_, rank int) (err error) {
		l.tapes[rank], err = random.Record(b.ctx, uint64(nanoGPTSeed+rank), t.initDraws, l.position(int64(rank), t.count, 0))
		b.Progress.Advance(1)
		return err
	})
}

// maxDraws is some minutes of the generator's time.
const maxDraws = 1 << 39

type nanoGPTLoader struct {
	*nanoGPT
	// choices is the number of offsets, and width the draws for one.
	choices          uint64
	width, evalDraws int64
	tapes            []*random.Tape
	// cursors are reused, as one that is left at a step reaches the next at no cost.
	cursors sync.Pool
}

type nanoGPTCursor struct {
	ranks []random.Cursor
	draws []uint32
}

// position returns where a batch starts on its rank's tape. A step's first
// batch is drawn at the end of the step before, and so ahead of its evaluation.
func (l *nanoGPTLoader) position(rank, step, micro int64) int64 {
	position := (step*l.microSteps + micro) * l.microBatch * l.width
	if rank == 0 {
		position += ceilDiv(step+min(micro, 1), l.evalInterval) * l.evalDraws
	}
	return position
}

func (l *nanoGPTLoader) steps() int64 { return l.count }

func (l *nanoGPTLoader) draw(slots []slot, step int64) []slot {
	cursor := l.cursors.Get().(*nanoGPTCursor)
	defer l.cursors.Put(cursor)
	for micro := range l.microSteps {
		for rank, tape := range l.tapes {
			cursor.ranks[rank].Read(tape, l.position(int64(rank), step, micro), cursor.draws)
			for words := range slices.Chunk(cursor.draws, int(l.width)) {
				var draw uint64
				for _, word := range words {
					draw = draw<<32 | uint64(word)
				}
				slots = append(slots, slot{micro: int32(micro), rank: int32(rank), at: int64(draw % l.choices)})
			}
		}
	}
	return slots
}
