package order

import (
	"context"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/order/random"
	"laltweb/internal/pool"
	"laltweb/internal/tensor"
)

// A packedStream is the GPTDataset of Megatron and GPT-NeoX: the sequences of
// one file, repeated for some epochs, shuffled, and joined into one run of
// tokens. Sample k is the window that starts at token k·seq_length, and a
// second shuffle orders the samples. A place is a token's offset in the run.
type packedStream struct {
	window
	packing
	sequences []sequence
	// starts has the offset of every checkpointStride-th sequence. It stands in for the trainer's sample index.
	starts []int64
	// total is the number of tokens in the sequences.
	total int64
	// shuffle gives the sample that is each item of the dataset.
	shuffle []uint32
}

// A sequence carries its length through the shuffle, which spares a second pass of random reads.
type sequence struct{ number, length uint32 }

const (
	checkpointStride = 32
	// sequenceBytes is the size of a sequence with its share of the checkpoints, rounded up.
	sequenceBytes = 8 + 1
)

// A packing is the size of a packedStream, which follows from counts alone.
type packing struct {
	file File
	// The training split is the sequences before end, which have held tokens.
	end, held int64
	// requested is the number of samples asked for, or 0 for one epoch.
	requested int64
	epochs    int64
	samples   int64
	// earlySamples, if the last epoch is shuffled apart, is the number in the epochs before it. Otherwise it is -1.
	earlySamples int64
}

// A packer holds the settings that all the datasets of a run share.
type packer struct {
	seed      uint64
	seqLength int64
	// split returns how many of a file's sequences are for training.
	split func(sequences int64) int64
	// separateLastEpoch keeps a last epoch that is little used apart from the others.
	separateLastEpoch bool
}

// packAll gives the run a shuffled stream of each input, asked for so many samples.
func (p packer) packAll(b *builder, requests []int64) (streams []*packedStream, err error) {
	for i, requested := range requests {
		s, err := p.pack(b, b.Files[i][0], requested)
		if err != nil {
			return nil, err
		}
		streams = append(streams, s)
	}
	return streams, p.shuffleAll(b, streams)
}

// pack gives the run a stream of a file, with nothing shuffled yet.
func (p packer) pack(b *builder, file File, requested int64) (*packedStream, error) {
	index, length := file.Data.Index, p.seqLength
	size := packing{file: file, end: p.split(index.Len()), requested: requested, epochs: 1, earlySamples: -1}
	var bound [1]int64
	index.Bounds(bound[:], size.end)
	if size.held = bound[0]; size.held == 0 || requested == 0 && size.held <= length {
		return nil, fmt.Errorf("the training split of %s has %d tokens in %d sequences, too few for a sample", file.Dataset, size.held, size.end)
	}
	if err := b.reserve(float64(requested), 0, "samples"); err != nil {
		return nil, err
	}
	size.epochs = ceilDiv(requested*length+1, size.held)
	size.samples = (size.epochs*size.held - 1) / length
	early, perEpoch := ((size.epochs-1)*size.held-1)/length, (size.held-1)/length
	if p.separateLastEpoch && size.epochs > 1 && requested-early < int64(0.8*float64(perEpoch)) {
		size.earlySamples = early
	}
	source := b.source(file)
	b.run.Sources[source].Held = size.held
	s := &packedStream{window: window{source, length, length + 1}, packing: size}
	b.add(s)
	if err := b.reserve(float64(size.epochs)*float64(size.end), sequenceBytes, "sequences to shuffle"); err != nil {
		return nil, err
	}
	return s, b.reserve(float64(size.samples), 4, "samples")
}

// shuffleAll shuffles the streams side by side. Each has its own generator, of the same seed.
func (p packer) shuffleAll(b *builder, streams []*packedStream) error {
	for _, s := range streams {
		b.Progress.Expect(s.epochs*s.end + s.samples)
		if err := s.list(b.ctx); err != nil {
			return err
		}
	}
	return pool.Parallel(b.ctx, len(streams), func(_, i int) error {
		s, generator := streams[i], random.NewMT(p.seed)
		earlySequences, earlySamples := int64(len(s.sequences)), s.samples
		if s.earlySamples >= 0 {
			earlySequences, earlySamples = (s.epochs-1)*s.end, s.earlySamples
		}
		random.Shuffle(generator, s.sequences[:earlySequences])
		random.Shuffle(generator, s.sequences[earlySequences:])
		s.measure()
		b.Progress.Advance(s.epochs * s.end)
		s.shuffle = random.Identity(s.samples)
		random.Shuffle(generator, s.shuffle[:earlySamples])
		random.Shuffle(generator, s.shuffle[earlySamples:])
		b.Progress.Advance(s.samples)
		return nil
	})
}

// list fills in the sequences of every epoch, in the file's order. Most of its
// time goes to touching new memory, which the workers share.
func (s *packedStream) list(ctx context.Context) error {
	const perTask, perChunk = 1 << 20, 4096
	s.sequences = tensor.Allocate[sequence](s.epochs * s.end)
	return pool.Parallel(ctx, int(ceilDiv(int64(len(s.sequences)), perTask)), func(_, task int) error {
		var bounds [perChunk + 1]int64
		at := int64(task) * perTask
		for end := min(at+perTask, int64(len(s.sequences))); at < end; {
			first := at % s.end
			chunk := s.sequences[at:][:min(perChunk, end-at, s.end-first)]
			s.file.Data.Bounds(bounds[:len(chunk)+1], first)
			for i := range chunk {
				chunk[i] = sequence{uint32(first) + uint32(i), uint32(bounds[i+1] - bounds[i])}
			}
			at += int64(len(chunk))
		}
		return nil
	})
}

// measure sets the checkpoints and the total.
func (s *packedStream) measure() {
	starts, total := make([]int64, 0, len(s.sequences)/checkpointStride+1), int64(0)
	for chunk := range slices.Chunk(s.sequences, checkpointStride) {
		starts = append(starts, total)
		for _, q := range chunk {
			total += int64(q.length)
		}
	}
	s.starts, s.total = starts, total
}

// place returns where an item of the dataset starts.
func (s *packedStream) place(item int64) int64 { return int64(s.shuffle[item]) * s.consumed }

func (s *packedStream) pieces(dst []Piece, at int64) []Piece {
	checkpoint, _ := slices.BinarySearch(s.starts, at+1)
	skip, left := at-s.starts[checkpoint-1], s.length
	for i := (checkpoint - 1) * checkpointStride; left > 0; i++ {
		q := s.sequences[i]
		if taken := min(int64(q.length)-skip, left); taken > 0 {
			dst, left = append(dst, Piece{int64(q.number), skip, skip + taken}), left-taken
		}
		skip = max(skip-int64(q.length), 0)
	}
	return dst
}

func (s *packedStream) near(marked dataset.Bitmap) func(int64) bool {
	set, start := s.newSet(s.total), int64(0)
	for _, q := range s.sequences {
		end := start + int64(q.length)
		if marked.Has(int64(q.number)) {
			set.addOverlapping(start, end)
		}
		start = end
	}
	return set.has
}
