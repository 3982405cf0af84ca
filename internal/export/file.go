package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"golang.org/x/sync/errgroup"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
)

// A Format is a kind of file that samples are written as. Its value is its name.
type Format string

// The formats.
const (
	JSONL  Format = "jsonl"
	LALT   Format = "lalt"
	LALT16 Format = "lalt16"
)

// A File is some of a dataset's samples, whole and in order, in a format.
type File struct {
	Data *dataset.Dataset
	// Selection is nil for all samples.
	Selection *dataset.Selection
	Format    Format
	Include   Include

	// pieceTokens lets tests force long samples.
	pieceTokens int64
}

// Len returns the number of samples.
func (f File) Len() int64 {
	if f.Selection == nil {
		return f.Data.Len()
	}
	return f.Selection.Len()
}

// Size returns the bytes of memory that the file holds until it is written.
func (f File) Size() int64 {
	if f.Selection == nil {
		return 0
	}
	return f.Selection.Size()
}

func (f File) has(sample int64) bool { return f.Selection == nil || f.Selection.Has(sample) }

// Write streams a file that has passed [File.Check]. No byte is written until
// its source is known not to have changed, so a failure can only cut it short.
func (f File) Write(ctx context.Context, out io.Writer, progress *dataset.Progress) error {
	progress.Expect(f.Data.Tokens())
	next, stop := iter.Pull(f.pieces())
	defer stop()
	var (
		slots   [2][piecesAtOnce]slot
		writing errgroup.Group
	)
	for turn := 0; ; turn++ {
		round := slots[turn%2][:0]
		for len(round) < piecesAtOnce {
			p, ok := next()
			if !ok {
				break
			}
			round = round[:len(round)+1]
			round[len(round)-1].piece = p
		}
		err := pool.Parallel(ctx, len(round), func(_, i int) error { return round[i].encode(ctx, f) })
		if err = cmp.Or(writing.Wait(), err); err != nil {
			return err
		}
		if turn == 0 && f.Format != JSONL {
			if _, err := out.Write(f.laltHeader()); err != nil {
				return err
			}
		}
		if len(round) == 0 {
			return nil
		}
		// This stays outside the scan pool, which a slow reader must not hold up.
		writing.Go(func() error {
			return pool.Recover(func() error { return f.writeRound(ctx, out, round, progress) })
		})
	}
}

func (f File) writeRound(ctx context.Context, out io.Writer, round []slot, progress *dataset.Progress) (err error) {
	for i := range round {
		s := &round[i]
		if s.long {
			sample := longSample{f.Data, s.base + s.First, f.pieceSize(s.Shard), &s.reader}
			if f.Format == JSONL {
				err = sample.writeJSON(ctx, out, f.Include)
			} else {
				err = sample.writeLALT(ctx, out, f.Format)
			}
		} else if len(s.encoded) > 0 {
			_, err = out.Write(s.encoded)
		}
		if err != nil {
			return err
		}
		progress.Advance(s.Tokens)
	}
	return nil
}

// An UnfitError says what the chosen format cannot hold.
type UnfitError struct{ reason string }

func (e *UnfitError) Error() string { return e.reason }

func unfit(reason string, args ...any) error { return &UnfitError{fmt.Sprintf(reason, args...)} }

// Check returns an [*UnfitError] if the format cannot hold the samples. That
// takes a scan where they are stored in a wider type than the format's.
func (f File) Check(ctx context.Context, progress *dataset.Progress) error {
	for _, shard := range f.Data.Shards {
		if shard.Unreachable {
			return &storage.ReadError{Name: shard.Path, Err: fmt.Errorf("it is out of reach for now, and the export would lack its samples: %s", shard.Problem)}
		}
	}
	if f.Format == JSONL {
		return nil
	}
	if err := f.checkLALTHeader(); err != nil {
		return err
	}
	return f.checkLALTRecords(ctx, progress)
}
