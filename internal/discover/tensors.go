package discover

import (
	"cmp"

	"laltweb/internal/dataset"
	"laltweb/internal/pool"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// A TensorFile is a file of tensors, or a sharded model.
type TensorFile struct {
	*tensor.Store
	// File is the one that lists the tensors.
	File *storage.File

	// source is nil for a file that only --model names.
	source *Source
}

// probeTensors returns nil for a file in no tensor format.
func probeTensors(file *storage.File, head []byte, source *Source) *TensorFile {
	for _, probe := range tensorProbes {
		var store *tensor.Store
		if err := pool.Recover(func() error { store = probe(file, head); return nil }); err != nil {
			store = &tensor.Store{Damage: err}
		}
		if store == nil {
			continue
		}
		if store.Damage != nil {
			store.Damage = cmp.Or(storage.CheckNotPlaceholder(file.Name(), head), store.Damage)
		}
		return &TensorFile{Store: store, File: file, source: source}
	}
	return nil
}

// Files returns all that hold a part of it.
func (f *TensorFile) Files() []*storage.File { return append([]*storage.File{f.File}, f.Parts...) }

// Bytes returns the size of its files.
func (f *TensorFile) Bytes() int64 { return storage.TotalSize(f.Files()) }

// AssignTensors names files as datasets are named, but with their extensions.
// NAME=PATH names a file only if it matches no other.
func (n *Names) AssignTensors(found []*TensorFile) map[string]*TensorFile {
	inSource := map[*Source]int{}
	for _, f := range found {
		inSource[f.source]++
	}
	var groups []*Group
	files := map[string]*TensorFile{}
	for _, f := range found {
		g := &Group{Key: f.File.Path(), folder: f.File.Folder(), stem: f.File.Name(), sides: []dataset.Side{""}}
		if files[g.Key] != nil {
			continue
		}
		if f.source != nil && inSource[f.source] == 1 {
			g.BaseName = f.source.Name
		}
		files[g.Key], groups = f, append(groups, g)
	}
	n.Assign(groups)
	byName := make(map[string]*TensorFile, len(groups))
	for _, g := range groups {
		byName[g.Name] = files[g.Key]
	}
	return byName
}
