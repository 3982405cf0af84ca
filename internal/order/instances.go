package order

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"laltweb/internal/order/random"
	"laltweb/internal/order/settings"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// instances is what OLMo and OLMo-core share. Each file is cut into instances
// of one length, which are numbered through the files and shuffled for each
// epoch. A step's rows go to the ranks in turn.
type instances struct {
	seed      uint64
	seqLength int64
	// size is the rows of a step, and microBatch those that one rank computes at once.
	size, ranks, microBatch int64
	// chunk is the number of neighbouring instances that are shuffled as one.
	chunk int64
	// firstEpoch is the number that the first epoch adds to the seed.
	firstEpoch uint64
	dropLast   bool
	// The run ends after maxSteps or maxEpochs, whichever comes first.
	maxSteps, maxEpochs int64
}

func (t *instances) readPaths(p *planner, paths, dtype settings.Value) {
	width, _ := tensor.ParseDType(dtype.Choice("uint16", "uint8", "uint32", "uint64"))
	for _, path := range paths.List() {
		if strings.Contains(path, "${") || strings.Contains(path, "*") {
			p.Failf("%s holds %.80q, which laltweb does not expand; list the files, as the config saved with a checkpoint does", paths.Name, path)
		}
		p.input(Input{Path: p.resolve(path, ""), DType: width})
	}
}

// readDuration sets the run's length from a number of epochs, tokens or steps.
func (t *instances) readDuration(setting settings.Value, number, unit string) {
	t.maxSteps, t.maxEpochs = math.MaxInt64, settings.MaxCount
	count, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(number), "_", ""), 64)
	switch {
	case err != nil || !(count >= 1 && count < 1<<62) || unit == "epochs" && count > settings.MaxCount:
		setting.Failf("a number of steps, tokens or epochs")
	case unit == "epochs":
		t.maxEpochs = int64(count)
	case unit == "tokens":
		t.maxSteps = ceilDiv(int64(count), t.size*t.seqLength)
	default:
		t.maxSteps = int64(count)
	}
}

func (t *instances) shuffle(b *builder) (*instanceLoader, error) {
	l := &instanceLoader{instances: t}
	for _, tokens := range b.addFlat(slices.Concat(b.Files...), t.seqLength, t.seqLength) {
		l.firsts = append(l.firsts, l.total)
		l.total += tokens / (t.seqLength * t.chunk) * t.chunk
	}
	if l.drawn = ceilDiv(l.total, t.ranks) * t.ranks; t.dropLast {
		l.drawn = l.total / t.size * t.size
	}
	if l.perEpoch = ceilDiv(l.drawn, t.size); l.perEpoch == 0 {
		return l, nil
	}
	epochs := min(t.maxEpochs, (t.maxSteps-1)/l.perEpoch+1)
	if err := b.reserve(float64(epochs)*float64(l.total+sliceWords), 4, "instances to shuffle"); err != nil {
		return nil, err
	}
	l.count, l.orders = min(t.maxSteps, epochs*l.perEpoch), make([][]uint32, epochs)
	b.Progress.Expect(epochs)
	return l, pool.Parallel(b.ctx, int(epochs), func(_, epoch int) error {
		l.orders[epoch] = l.order(epoch)
		b.Progress.Advance(1)
		return nil
	})
}

type instanceLoader struct {
	*instances
	// firsts has the number of each file's first instance.
	firsts []int64
	// total is the number of instances, and drawn the rows of an epoch.
	total, drawn    int64
	count, perEpoch int64
	orders          [][]uint32
}

// order returns the instances of an epoch, which counts from 0 here.
func (l *instanceLoader) order(epoch int) []uint32 {
	order := random.Identity(l.total)
	chunks := order[:l.total/l.chunk]
	random.Shuffle(random.NewPCG64(l.seed+l.firstEpoch+uint64(epoch)), chunks)
	if l.chunk > 1 {
		// From the end, so that no chunk's number is overwritten before it is spread.
		for i := l.total - 1; i >= 0; i-- {
			order[i] = chunks[i/l.chunk]*uint32(l.chunk) + uint32(i%l.chunk)
		}
	}
	return order
}

// loadOrder reads an epoch's order from a headerless file of uint32, as far as the run draws it.
func (l *instanceLoader) loadOrder(b *builder, file *storage.File) ([]uint32, error) {
	return load[uint32](b.ctx, array{file: file, dtype: tensor.Uint32, length: file.Size() / 4}, min(l.drawn, l.total), l.total)
}

func (l *instanceLoader) steps() int64 { return l.count }

func (l *instanceLoader) draw(slots []slot, step int64) []slot {
	order, first := l.orders[step/l.perEpoch], step%l.perEpoch*l.size
	for j := range min(l.size, l.drawn-first) {
		// Without drop_last, the list is padded from its start until each rank has as many.
		instance := int64(order[(first+j)%l.total])
		after, _ := slices.BinarySearch(l.firsts, instance+1)
		slots = append(slots, slot{
			micro: int32(j / l.ranks / l.microBatch), rank: int32(j % l.ranks),
			stream: int32(after - 1), at: (instance - l.firsts[after-1]) * l.seqLength,
		})
	}
	return slots
}
