package scan

import "context"

// Context returns the walk's context, for a visitor that reads more than blocks.
func (t *Task) Context() context.Context { return t.ctx }
