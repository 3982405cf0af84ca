package discover

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"laltweb/internal/format"
	"laltweb/internal/format/safetensors"
	"laltweb/internal/storage"
)

// OpenModel finds the weights that a path names, be it a file or a model's folder.
func OpenModel(snapshot *storage.Snapshot, path string) (*TensorFile, error) {
	file, folder, err := snapshot.Locate(path)
	if err != nil {
		return nil, err
	}
	if folder != nil {
		if file, err = weightsIn(folder); err != nil {
			return nil, err
		}
	}
	head, err := file.Head(format.HeadSize)
	if err != nil {
		return nil, err
	}
	f := probeTensors(file, head, nil)
	switch {
	case f == nil:
		if err := storage.CheckNotPlaceholder(file.Name(), head); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s is not a safetensors, ONNX, .tet or .npy file; convert PyTorch and GGUF weights to safetensors", file.Name())
	case !f.Listable():
		return nil, f.Damage
	}
	return f, nil
}

// weightsIn picks a model folder's index of shards, or else its one file of weights.
func weightsIn(folder *storage.Folder) (*storage.File, error) {
	names := slices.DeleteFunc(folder.Names(), func(name string) bool { return !safetensors.IsIndex(name) })
	if len(names) == 0 {
		names = slices.DeleteFunc(folder.Names(), func(name string) bool {
			return !slices.Contains([]string{".safetensors", ".onnx", ".tet", ".npy"}, strings.ToLower(filepath.Ext(name)))
		})
	}
	if len(names) != 1 {
		return nil, fmt.Errorf("the folder %s has %d files of weights; name one", folder.Name(), len(names))
	}
	return folder.File(names[0]), nil
}
