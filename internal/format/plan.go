package format

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A Planner is a [Reader] of files that do not record their width or their
// separator, which have to be guessed alike for all shards of a dataset.
type Planner interface {
	// Plan is asked of the dataset's first planner only, and its answer is
	// cached. An error fails the dataset, and should name the flag that settles it.
	Plan(ctx context.Context, shards []*Header, settings Settings) (Plan, error)
}

// A Plan says how to cut streams of tokens that have no index.
type Plan struct {
	DType tensor.DType
	// SeqLen is the length of a window, or 0 to cut at Separator.
	SeqLen         int64
	Separator      int64
	SeparatorLeads bool
	// Fillers are the ids that a writer may have filled the end of a file with.
	Fillers []int64 `json:",omitempty"`
	// Assumed lists the guesses made.
	Assumed []string `json:",omitempty"`
}

// Plan makes the decisions that hold for all members, if their format leaves any.
func (o *Opener) Plan(ctx context.Context, members []Member) (plan Plan, err error) {
	var planner Planner
	var headers []*Header
	var files []*storage.File
	identities := xxh3.New()
	for _, m := range members {
		if p, ok := m.Reader.(Planner); ok {
			planner, headers, files = cmp.Or(planner, p), append(headers, m.Header), append(files, m.Files...)
			_, _ = identities.WriteString(m.Identity())
		}
	}
	if planner == nil {
		return plan, nil
	}
	key := fmt.Sprintf("plan %x %+v", identities.Sum128().Bytes(), o.Settings)
	if cached, ok := o.Cache.For(files).Get(key); ok && len(cached) == 1 && json.Unmarshal(cached[0], &plan) == nil {
		return plan, nil
	}
	for _, file := range files {
		file.FlushWriters()
	}
	if plan, err = planner.Plan(ctx, headers, o.Settings); err != nil {
		return plan, err
	}
	var unchecked error
	for _, file := range files {
		err := file.Check()
		if errors.Is(err, storage.ErrChanged) {
			return plan, err
		}
		unchecked = cmp.Or(unchecked, err)
	}
	// A file that cannot be checked fails only its own shard, but a plan made from it is not cached.
	encoded, err := json.Marshal(plan)
	if unchecked == nil && err == nil {
		o.Cache.For(files).Put(key, encoded)
	}
	return plan, err
}
