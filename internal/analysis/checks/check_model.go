package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

func (e *Evidence) table() (*tensor.Tensor, error) {
	switch {
	case e.Embedding.Missing != nil:
		return nil, CannotRun(e.Embedding.Missing.Error())
	case e.Embedding.Table == nil:
		return nil, needsModel
	}
	return e.Embedding.Table, nil
}

var idBeyondEmbedding = Check{
	Code: "id_beyond_embedding", Severity: Error,
	Advice: "Resize the model's embeddings for the added tokens, or check that the model and the tokenizer belong together.",
	judge: func(ctx context.Context, e *Evidence) (*Finding, error) {
		table, err := e.table()
		if err != nil {
			return nil, err
		}
		rows := table.Shape[0]
		beyond := func(id int64) bool { return id >= rows || id < 0 && e.Counts.Unsigned }
		ids, largest := e.usedIDs(beyond), "too many to count"
		if e.Counts.Err() == nil {
			if ids == nil {
				return nil, nil
			}
			largest = "the largest is " + e.Counts.Digits(ids[len(ids)-1])
		}
		f, err := e.holders(ctx, beyond, nil)
		if f == nil {
			return nil, err
		}
		f.TokenIDs = ids
		return f.saying("%s ids beyond the %d rows of %s (%s), first %s in %s. The model was probably not resized for added tokens, or belongs to another tokenizer.",
			f.samples("holds", "hold"), rows, table.Name, largest, e.Counts.Digits(f.Examples[0].IDs[0]), f.first())
	},
}

var embeddingNotFinite = Check{
	Code: "embedding_not_finite", Severity: Error, Advice: "Initialise those rows, or convert the weights again with a wider type.",
	judge: func(ctx context.Context, e *Evidence) (*Finding, error) {
		table, err := e.table()
		if err != nil {
			return nil, err
		}
		faulty, err := nonFiniteRows(ctx, table)
		if err != nil && ctx.Err() == nil && !errors.Is(err, storage.ErrChanged) && !storage.IsTransient(err) {
			return nil, CannotRun("needs a readable --model: " + err.Error())
		}
		ids := slices.DeleteFunc(faulty, func(id int64) bool { return e.Counts.Of(id) == 0 })
		if len(ids) == 0 {
			return nil, err
		}
		f, err := e.holders(ctx, func(id int64) bool {
			_, found := slices.BinarySearch(ids, id)
			return found
		}, nil)
		if f == nil {
			return nil, err
		}
		const mostShown = 10
		var tokens []string
		for _, id := range ids[:min(len(ids), mostShown)] {
			tokens = append(tokens, e.shown(id))
		}
		if f.Count, f.TokenIDs = int64(len(ids)), ids; f.Count > mostShown {
			tokens = append(tokens, fmt.Sprintf("and %s more", number(f.Count-mostShown)))
		}
		return f.saying("%s NaN or infinity in %s: %s, first in %s. The loss is NaN wherever one occurs. The rows were probably never initialised, or overflowed.",
			plural(f.Count, "token of the data has", "tokens of the data have"), table.Name, strings.Join(tokens, ", "), f.first())
	},
}

func nonFiniteRows(ctx context.Context, table *tensor.Tensor) (rows []int64, err error) {
	all, err := table.Select("", false)
	if err != nil {
		return nil, err
	}
	folded, err := all.FoldAlong(ctx, []tensor.Op{tensor.NaNCount, tensor.InfCount}, 1)
	if err != nil {
		return nil, err
	}
	infs := tensor.Cast[int64](folded.Results[tensor.InfCount].Data)
	for row, nans := range tensor.Cast[int64](folded.Results[tensor.NaNCount].Data) {
		if nans+infs[row] > 0 {
			rows = append(rows, int64(row))
		}
	}
	return rows, nil
}
