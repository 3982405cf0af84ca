package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/format"
	"laltweb/internal/format/safetensors"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// neighborCount is how many of the nearest rows a token is shown with.
const neighborCount = 10

// models are what --model and the config name, by path, as one search found them.
type models map[string]model

type model struct {
	file *TensorFile
	err  error
}

// openModels also returns the faults that a user should correct before the start.
func (o *Options) openModels(snapshot *storage.Snapshot) (found models, fault error) {
	found = models{}
	all := []Settings{o.Settings}
	for _, settings := range o.PerDataset {
		all = append(all, settings.over(o.Settings))
	}
	for _, settings := range all {
		m, opened := found[settings.Model]
		if !opened && settings.Model != "" {
			m.file, m.err = openModel(snapshot, settings.Model)
			found[settings.Model] = m
		}
		switch {
		case m.err != nil:
			fault = fmt.Errorf("--model: %w", m.err)
		case settings.Embedding != "" && m.file != nil:
			_, err := analysis.NamedEmbedding(m.file.Store, settings.Embedding)
			fault = cmp.Or(fault, err)
		}
	}
	if len(found) == 0 && slices.ContainsFunc(all, func(s Settings) bool { return s.Embedding != "" }) {
		fault = errors.New("--embedding needs --model")
	}
	return found, fault
}

func (ms models) files() (files []*TensorFile) {
	for _, m := range ms {
		if m.file != nil {
			files = append(files, m.file)
		}
	}
	sortByPath(files, func(f *TensorFile) *storage.File { return f.File })
	return files
}

func openModel(snapshot *storage.Snapshot, path string) (*TensorFile, error) {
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

// findEmbedding sets the entry's table, and returns what was assumed and what
// identifies the outcome. With no table the dataset still opens, and the
// checks that need one say why they are skipped.
func (e *Entry) findEmbedding(ms models, settings Settings) (assumed []string, identity string) {
	m := ms[settings.Model]
	switch {
	case settings.Model == "":
		return nil, ""
	case m.err != nil:
		// The cause may hold a full path, so it goes to the log alone.
		e.catalog.options.Log.Warn().Err(m.err).Msg("--model")
		e.embedding.Missing = errors.New("the file that --model names can no longer be read")
		return nil, "unreadable"
	}
	e.embedding = analysis.FindEmbedding(m.file.Store, settings.Embedding, e.tokenization)
	if e.embedding.Guess != "" {
		assumed = []string{fmt.Sprintf("embedding table %s: %s", e.embedding.Table.Name, e.embedding.Guess)}
	}
	return assumed, m.file.Revision + settings.Embedding
}

// A Neighborhood is where a token's row lies in the embedding table.
type Neighborhood struct {
	Norm    float64
	Nearest []tensor.Neighbor
}

// Neighborhood returns nil if there is no embedding table, or no such row in it.
func (e *Entry) Neighborhood(ctx context.Context, id int64) (*Neighborhood, error) {
	table := e.embedding.Table
	if table == nil || id < 0 || id >= table.Shape[0] {
		return nil, nil //nolint:nilnil // A token need not have a row.
	}
	return Job[*Neighborhood]{
		Key: fmt.Sprint("neighborhood ", id),
		Work: func(ctx context.Context, _ *dataset.Progress) (*Neighborhood, error) {
			norm, nearest, err := table.Nearest(ctx, id, neighborCount)
			return &Neighborhood{norm, nearest}, err
		},
	}.Do(ctx, e)
}
