package format

import (
	"context"
	"errors"
	"testing"

	"laltweb/internal/storage"
	"laltweb/internal/storage/storagetest"
)

// A racedPlanner stands for a writer that goes on while the plan is made.
type racedPlanner struct {
	Reader
	mapped []byte
}

func (p *racedPlanner) Plan(context.Context, []*Header, Settings) (Plan, error) {
	p.mapped[1] = 2
	return Plan{}, nil
}

func TestPlanNoticesAWriteThroughADirtyMapping(t *testing.T) {
	file, mapped := storagetest.DirtyMapping(t)
	t.Cleanup(func() { _ = mapped.Unmap() })
	member := Member{Header: &Header{Files: []*storage.File{file}, Reader: &racedPlanner{mapped: mapped}}}
	if _, err := new(Opener).Plan(t.Context(), []Member{member}); !errors.Is(err, storage.ErrChanged) {
		t.Errorf("the error is %v, want that the file changed", err)
	}
}
