// Package export writes samples and tensors in the forms that users take away:
// JSON, numpy's arrays, and the files that trainers load.
//
// [Prepare] turns a choice of samples into a [Plan], or refuses it. The plan's
// files can then be written one after another, to a disk or into a tar archive.
package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
)

// An Input is the samples to export.
type Input struct {
	Data *dataset.Dataset
	// Selection is nil for all samples.
	Selection *dataset.Selection
	// Measures returns a JSON object for each of some samples, for [Include.Measures]. It may use the pool.
	Measures func(ctx context.Context, samples []int64) ([][]byte, error)
	// ScratchDir takes what a shuffle cannot hold in memory. Empty means the system's temporary folder.
	ScratchDir string
}

// ownFormat returns the format of the dataset's files, or "mixed".
func (in *Input) ownFormat() (name string) {
	for _, shard := range in.Data.Shards {
		if shard.Failed {
			continue
		} else if name != "" && shard.Format != name {
			return "mixed"
		}
		name = shard.Format
	}
	return cmp.Or(name, "unknown")
}

func (in *Input) has(sample int64) bool { return in.Selection == nil || in.Selection.Has(sample) }

// Len returns the number of samples.
func (in *Input) Len() int64 {
	if in.Selection == nil {
		return in.Data.Len()
	}
	return in.Selection.Len()
}

func (in *Input) anyShard(test func(*dataset.Shard) bool) bool {
	return slices.ContainsFunc(in.Data.Shards, test)
}

// A Plan is an export that has passed every check. It does not change, and can be written many times.
type Plan struct {
	Input
	// Options has the DType that was settled on, unless the format keeps each column's.
	Options
	// Notes say what the copy lacks.
	Notes []string

	format *format
	shards []shardExtent
	// documents is nil unless the input is Megatron's.
	documents *documentTable
	// rows is nil unless the format holds columns.
	rows *rowLayout
	// pieceTokens lets tests force long samples.
	pieceTokens int64
}

// Prepare checks all that can fail before the first byte is written. It returns
// a [*Refusal] if the copy would not be faithful. The options must be resolved.
func Prepare(ctx context.Context, in Input, options Options, progress *dataset.Progress) (*Plan, error) {
	p := &Plan{Input: in, Options: options, format: findFormat(options.Format)}
	for _, shard := range in.Data.Shards {
		if shard.Unreachable {
			return nil, &storage.ReadError{Name: shard.Path, Err: fmt.Errorf("it is out of reach for now, and the export would lack its samples: %s", shard.Problem)}
		}
	}
	if err := cmp.Or(p.checkNotEmpty(), p.checkCapacity()); err != nil {
		return nil, err
	}
	if err := p.readDocuments(ctx); err != nil {
		return nil, err
	}
	if err := p.cutIntoShards(ctx); err != nil {
		return nil, err
	}
	if prepare := p.format.prepare; prepare != nil {
		if err := prepare(ctx, p); err != nil {
			return nil, err
		}
	}
	if err := p.checkTokens(ctx, progress); err != nil {
		return nil, err
	}
	return p, nil
}

// Size returns the bytes of memory that the plan holds.
func (p *Plan) Size() (bytes int64) {
	if p.Selection != nil {
		bytes += p.Selection.Size()
	}
	if p.documents != nil {
		bytes += p.documents.continuing.Size() + 8*int64(len(p.documents.empty))
	}
	return bytes + 40*int64(len(p.shards))
}

func (p *Plan) note(text string, args ...any) {
	if note := fmt.Sprintf(text, args...); !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

// Damage describes what a damaged dataset lacks, or returns "" for a sound one. A copy of it is partial.
func Damage(d *dataset.Dataset) string {
	problems := slices.Clone(d.MissingShards)
	for _, shard := range d.Shards {
		if shard.Problem != "" {
			problems = append(problems, shard.Path+": "+shard.Problem)
		}
	}
	switch len(problems) {
	case 0:
		return ""
	case 1:
		return "the copy is partial, because the input is damaged: " + problems[0]
	}
	return fmt.Sprintf("the copy is partial, because the input is damaged in %d places; the first is %s", len(problems), problems[0])
}
