package query

import (
	"errors"
	"fmt"

	"laltweb/internal/analysis"
	"laltweb/internal/dataset"
	"laltweb/internal/encode"
	"laltweb/internal/storage"
	"laltweb/internal/vocab"
)

// Tokenize returns the ids that the dataset's tokenizer gives a text, with no BOS or EOS added.
func Tokenize(d *dataset.Dataset, text string) ([]int64, error) {
	if d.Vocabulary == nil {
		return nil, Invalid("this dataset has no tokenizer to encode with; start laltweb with --tokenizer")
	}
	var ids []int64
	encoder, err := encode.For(d.Vocabulary)
	if err == nil {
		ids, err = encoder.Append(nil, text)
	}
	if _, cannot := errors.AsType[vocab.CannotEncode](err); cannot {
		return nil, analysis.Unanswerable(fmt.Sprintf("laltweb cannot encode with %v", err))
	} else if err != nil && !storage.IsReadError(err) {
		return nil, Invalid(err.Error())
	}
	return ids, err
}
