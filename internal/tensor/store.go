package tensor

import (
	"sync"

	"laltweb/internal/storage"
)

// A Store is the tensors of one file, or of one sharded model. It holds
// references only: no element is read until a [Selection] asks for it.
type Store struct {
	Format string
	// Tensors are in the file's order, and a tensor's id is its place here.
	Tensors []*Tensor
	// Parts are the other files that hold this one's data.
	Parts []*storage.File
	// Damage says why tensors, perhaps all, may be missing from the list.
	Damage error

	checked sync.Once
	problem error
}

// Listable reports whether damage, if any, has left a tensor to list.
func (s *Store) Listable() bool { return len(s.Tensors) > 0 || s.Damage == nil }

// Problem returns the first reason why not all of the store can be read, or nil.
func (s *Store) Problem() error {
	s.checked.Do(func() {
		s.problem = s.Damage
		for i := 0; i < len(s.Tensors) && s.problem == nil; i++ {
			s.problem = s.Tensors[i].Problem()
		}
	})
	return s.problem
}

// A Probe lists the tensors in a file from its headers alone. It is given the
// file's first 256 bytes or more, and returns nil for a file of another format.
type Probe func(file *storage.File, head []byte) *Store

// MaxTensors bounds the tensors in one store.
const MaxTensors = 1 << 20

// Named returns the first tensor of that name, or nil.
func (s *Store) Named(name string) *Tensor {
	for _, t := range s.Tensors {
		if t.Name == name {
			return t
		}
	}
	return nil
}
