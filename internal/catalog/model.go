package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"laltweb/internal/analysis/embedding"
	"laltweb/internal/discover"
	"laltweb/internal/storage"
)

// models are what --model and the config name, by path, as one search found them.
type models map[string]model

type model struct {
	file *discover.TensorFile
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
			m.file, m.err = discover.OpenModel(snapshot, settings.Model)
			found[settings.Model] = m
		}
		switch {
		case m.err != nil:
			fault = fmt.Errorf("--model: %w", m.err)
		case settings.Embedding != "" && m.file != nil:
			_, err := embedding.Named(m.file.Store, settings.Embedding)
			fault = cmp.Or(fault, err)
		}
	}
	if len(found) == 0 && slices.ContainsFunc(all, func(s Settings) bool { return s.Embedding != "" }) {
		fault = errors.New("--embedding needs --model")
	}
	return found, fault
}

func (ms models) files() (files []*discover.TensorFile) {
	for _, m := range ms {
		if m.file != nil {
			files = append(files, m.file)
		}
	}
	slices.SortFunc(files, func(a, b *discover.TensorFile) int { return discover.CompareNaturally(a.File.Path(), b.File.Path()) })
	return files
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
		e.Embedding.Missing = errors.New("the file that --model names can no longer be read")
		return nil, "unreadable"
	}
	e.Embedding = embedding.Find(m.file.Store, settings.Embedding, e.Tokenization)
	if e.Embedding.Guess != "" {
		assumed = []string{fmt.Sprintf("embedding table %s: %s", e.Embedding.Table.Name, e.Embedding.Guess)}
	}
	return assumed, tensorRevision(m.file) + settings.Embedding
}
