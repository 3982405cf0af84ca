// Package embedding finds the table in a model that has a row for each token.
package embedding

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"laltweb/internal/dataset"
	"laltweb/internal/tensor"
	"laltweb/internal/vocab"
)

// An Embedding is a model's table, with a row for each id. The zero value stands for no model.
type Embedding struct {
	// Table is a matrix, or nil, and Missing then says why.
	Table   *tensor.Tensor
	Missing error
	// Guess says how the table was chosen, unless the user named it.
	Guess string
}

const tableNames = `(?i)(^|[^a-z])(embed_tokens|wte|tok_embeddings|word_embeddings|embed_in)`

var (
	// namedAsTable leaves out a table's scales and adapters, which mentionsTable takes.
	namedAsTable  = regexp.MustCompile(tableNames + `([._/](weight|embeddings?))?(:0)?$`)
	mentionsTable = regexp.MustCompile(tableNames + `([^a-z]|$)`)
)

// Find picks a model's table: the one that the user named, else a
// matrix with one of the usual names, else the only one whose rows fit the vocabulary.
func Find(model *tensor.Store, name string, t dataset.Tokenization) Embedding {
	if name != "" {
		table, err := Named(model, name)
		return Embedding{Table: table, Missing: err}
	}
	where := func(tensors []*tensor.Tensor, keep func(*tensor.Tensor) bool) []*tensor.Tensor {
		return slices.DeleteFunc(slices.Clone(tensors), func(m *tensor.Tensor) bool { return !keep(m) })
	}
	fits := func(m *tensor.Tensor) bool {
		return t.VocabSize > 0 && vocab.Fits(m.Shape[0], int(t.VocabSize)) || t.Vocabulary != nil && vocab.Fits(m.Shape[0], t.Vocabulary.Size())
	}
	// The shape of a tensor in a lost shard is not known.
	matrices := where(model.Tensors, func(m *tensor.Tensor) bool { return len(m.Shape) == 2 || m.Shape == nil && m.Err != nil })
	for _, pattern := range []*regexp.Regexp{namedAsTable, mentionsTable} {
		named := where(matrices, func(m *tensor.Tensor) bool { return pattern.MatchString(m.Name) })
		if len(named) == 0 {
			continue
		}
		table := named[max(slices.IndexFunc(named, func(m *tensor.Tensor) bool { return m.Shape != nil && fits(m) }), 0)]
		if table.Shape == nil {
			return Embedding{Missing: table.Problem()}
		} else if len(named) > 1 {
			return Embedding{Table: table, Guess: fmt.Sprintf("of %d named like one, the first that fits the vocabulary, or else the first", len(named))}
		}
		return Embedding{Table: table, Guess: "it is named like one"}
	}
	fitting := where(matrices, func(m *tensor.Tensor) bool { return m.Shape != nil && fits(m) })
	if len(fitting) == 1 {
		return Embedding{Table: fitting[0], Guess: "the only matrix whose rows fit the vocabulary"}
	}
	return Embedding{Missing: cmp.Or(model.Damage, fmt.Errorf(
		"needs --embedding: no matrix of the model is named like a table, and %d have rows that fit the vocabulary", len(fitting)))}
}

// Named returns the matrix that --embedding names.
func Named(model *tensor.Store, name string) (*tensor.Tensor, error) {
	switch table := model.Named(name); {
	case table == nil:
		return nil, errors.Join(fmt.Errorf("--embedding: the model has no tensor %q", name), model.Damage)
	case len(table.Shape) != 2:
		return nil, cmp.Or(table.Err, fmt.Errorf("--embedding: %q is no matrix, but of shape %v", name, table.Shape))
	default:
		return table, nil
	}
}
