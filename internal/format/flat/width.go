package flat

import (
	"fmt"

	"laltweb/internal/dataset"
	"laltweb/internal/storage"
	"laltweb/internal/tensor"
)

// unclearWidth is the error of a file whose width only the user can tell.
type unclearWidth struct{ name, reason string }

func (e unclearWidth) Error() string {
	return fmt.Sprintf("%s does not record the width of its tokens, and %s; give the width with --dtype", e.name, e.reason)
}

// A Count is how many tokens a sidecar says that a file holds. The zero Count says nothing.
type Count struct {
	Tokens int64
	// Types are those that the format's writers use.
	Types []tensor.DType
}

// AnyWidth has a type of each width.
var AnyWidth = []tensor.DType{tensor.Uint8, tensor.Uint16, tensor.Uint32, tensor.Int64}

// implies returns the type in which the tokens would fill a file exactly, or 0.
func (c Count) implies(size int64) tensor.DType {
	for _, dtype := range c.Types {
		if width := int64(dtype.Size()); size%width == 0 && size/width == c.Tokens {
			return dtype
		}
	}
	return 0
}

// ChooseWidth sets the layout's type, for a file of nothing but tokens that does
// not record it: the one given by the user, else the one that count implies,
// else the only one that the content allows. It notes a guess, and any doubt.
func ChooseWidth(layout *dataset.Layout, file *storage.File, given tensor.DType, count Count) (err error) {
	layout.DType = given
	switch {
	case given != 0:
	case count.Tokens == 0 || file.Size() == 0: // No token will be read.
		layout.DType = tensor.Uint16
		return nil
	default:
		var note string
		if layout.DType, note, err = guessWidth(file, count, 0); err != nil {
			return err
		}
		layout.Assumed = append(layout.Assumed, note)
	}
	faults, err := checkWidth(file, layout.DType)
	layout.Faults = append(layout.Faults, faults...)
	return err
}

func guessWidth(file *storage.File, count Count, vocabSize int64) (dtype tensor.DType, note string, err error) {
	e, err := sampleFile(file)
	if err != nil {
		return 0, "", err
	}
	e.narrowVocabulary = 0 < vocabSize && vocabSize <= 1<<16
	dtype, reason := e.onlyPlausible()
	// A cut to half the size, of the file or of its sidecar, also implies a width. So the content has a veto.
	switch implied := count.implies(file.Size()); {
	case implied == 0:
	case !e.refutes(implied):
		dtype, reason = implied, "the file's size over the number of tokens in its sidecar"
	case implied == tensor.Uint8 && dtype == tensor.Uint16:
		dtype, reason = 0, "it is either uint8, or uint16 and cut to half its size"
	}
	if dtype == 0 {
		return 0, "", unclearWidth{file.Name(), reason}
	}
	return dtype, fmt.Sprintf("dtype %s: %s; --dtype overrides it", dtype, reason), nil
}

// checkWidth returns a fault if the file's content contradicts dtype.
func checkWidth(file *storage.File, dtype tensor.DType) ([]dataset.Fault, error) {
	e, err := sampleFile(file)
	if err == nil && dtype.Size() > 1 && e.spread.swapped() {
		return []dataset.Fault{{Code: "dtype_suspect", Message: fmt.Sprintf("the tokens are read as %s, but %s", dtype, bigEndian)}}, nil
	}
	if better, reason := e.betterFit(dtype); err == nil && better != 0 {
		return []dataset.Fault{{Code: "dtype_suspect", Message: fmt.Sprintf(
			"the tokens are read as %s, but %s is the width that fits (%s); try --dtype %[2]s", dtype, better, reason)}}, nil
	}
	return nil, err
}
