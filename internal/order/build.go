package order

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"laltweb/internal/dataset"
	"laltweb/internal/order/random"
	"laltweb/internal/storage"
)

// A File is one shard of an open dataset.
type File struct {
	// Dataset is the dataset's name.
	Dataset string
	Data    *dataset.Dataset
	Shard   int
}

func (f File) shard() *dataset.Shard { return f.Data.Shards[f.Shard] }

// Resources are what a build works with.
type Resources struct {
	// Files has, for each of the plan's inputs, the files that it names.
	Files [][]File
	// Snapshot is where the trainer's cached indexes are looked for. Nil does without them.
	Snapshot *storage.Snapshot
	// Memory bounds the bytes that the run may hold.
	Memory   int64
	Progress *dataset.Progress
}

// A builder gathers a run while a trainer builds its loader.
type builder struct {
	Resources
	ctx context.Context //nolint:containedctx // It lasts for one call of Build.
	run *Run
}

// Build repeats the trainer's shuffles. Its time and memory grow with the
// samples that the run shuffles, not with their tokens.
func (p *Plan) Build(ctx context.Context, resources Resources) (*Run, error) {
	run := &Run{First: p.First, Assumed: append([]string{}, p.assumed...)}
	b := &builder{Resources: resources, ctx: ctx, run: run}
	for i, files := range resources.Files {
		if len(files) == 0 {
			return nil, fmt.Errorf("%s holds no tokens that laltweb can read", baseName(p.Inputs[i].Path))
		}
		for _, file := range files {
			if err := checkSource(file, p.Inputs[i]); err != nil {
				return nil, fmt.Errorf("the source %s cannot be replayed: %w", file.Dataset, err)
			}
		}
	}
	var err error
	if run.loader, err = p.trainer.build(b); err != nil {
		return nil, err
	}
	if run.Steps = run.loader.steps(); run.Steps < 1 {
		return nil, fmt.Errorf("the run has no steps: its %d tokens do not fill one batch", run.held())
	}
	if !slices.ContainsFunc(run.Sources, func(s Source) bool { return s.Weight > 0 }) {
		for i := range run.Sources {
			run.Sources[i].Weight = float64(run.Sources[i].Held) / float64(max(run.held(), 1))
		}
	}
	return run, nil
}

func (r *Run) held() (tokens int64) {
	for _, source := range r.Sources {
		tokens += source.Held
	}
	return tokens
}

// checkSource returns an error unless laltweb serves a file as the trainer saw it.
func checkSource(file File, input Input) error {
	switch shard := file.shard(); {
	case shard.Problem != "":
		return fmt.Errorf("%s is damaged: %s", shard.Path, shard.Problem)
	case input.Indexed && len(file.Data.MissingShards) > 0:
		return fmt.Errorf("it is damaged: %s", file.Data.MissingShards[0])
	case shard.Samples().Tokens() != shard.Index.Tokens() || !shard.ServesRows():
		return fmt.Errorf("--strip-padding or --unpack changes the samples of %s; turn it off for this dataset", shard.Path)
	case input.DType != 0 && shard.DType != input.DType:
		return fmt.Errorf("the trainer reads %s as %s, but it is open as %s", shard.Path, input.DType, shard.DType)
	case input.DType != 0 && shard.Index.Tokens()*int64(shard.DType.Size()) != shard.Files[0].Size():
		return fmt.Errorf("the trainer takes every byte of %s for ids, but it is in the %s format", shard.Path, shard.Format)
	}
	return nil
}

// source returns the place among the run's sources of a file's dataset, which it adds if need be.
func (b *builder) source(file File) int {
	i := slices.IndexFunc(b.run.Sources, func(s Source) bool { return s.Data == file.Data })
	if i < 0 {
		i, b.run.Sources = len(b.run.Sources), append(b.run.Sources, Source{Name: file.Dataset, Data: file.Data})
	}
	return i
}

// add gives the run a stream. Slots name streams by the order in which they were added.
func (b *builder) add(s stream) { b.run.streams = append(b.run.streams, s) }

func (b *builder) assume(format string, args ...any) {
	b.run.Assumed = append(b.run.Assumed, fmt.Sprintf(format, args...))
}

// maxItems bounds one shuffled list. Past it, numpy draws wider numbers.
const maxItems = math.MaxUint32

var errTooLarge = errors.New("the run is too large to replay")

// reserve must precede each allocation that grows with the run. The count is a float so that it cannot overflow.
func (b *builder) reserve(count float64, bytesEach int64, what string) error {
	if count > maxItems {
		return fmt.Errorf("%w: it has %.0f %s, over the limit of %d", errTooLarge, count, what, maxItems)
	}
	if b.run.size += int64(count) * bytesEach; b.run.size > b.Memory {
		return fmt.Errorf("%w: it takes %s or more, for its %.0f %s, and its share of --memory is %s; raise --memory",
			errTooLarge, humanize.Bytes(uint64(b.run.size)), count, what, humanize.Bytes(uint64(b.Memory)))
	}
	return nil
}

// sliceWords is the size of a slice's header, in the uint32 that a permutation is counted in.
const sliceWords = 6

// reservePermutations makes room for some results of torch.randperm.
func reservePermutations(b *builder, count, length int64) error {
	if length > random.MaxRandperm {
		return fmt.Errorf("torch shuffles %d rows here, and past %d its method depends on its version", length, random.MaxRandperm)
	}
	return b.reserve(float64(count)*float64(length+sliceWords), 4, "rows to shuffle")
}

// folder returns the folder at a path, or nil if there is none or caches are not looked for.
func (b *builder) folder(path string) *storage.Folder {
	if b.Snapshot == nil {
		return nil
	}
	_, folder, _ := b.Snapshot.Locate(path)
	return folder
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }
