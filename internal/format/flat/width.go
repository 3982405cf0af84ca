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

// SettleWidth sets the layout's type, for a file of nothing but tokens that does
// not record it: the one given by the user, else the one that a sidecar's count
// of tokens implies, else the only one that the content allows. It notes a
// guess, and any doubt.
func SettleWidth(layout *dataset.Layout, file *storage.File, given tensor.DType, count int64) (err error) {
	switch layout.DType = given; {
	case given != 0:
	case count == 0 || file.Size() == 0: // No token will be read.
		layout.DType = tensor.Uint16
		return nil
	default:
		var note string
		if layout.DType, note, err = guessWidth(file, count); err != nil {
			return err
		}
		layout.Assumed = append(layout.Assumed, note)
	}
	faults, err := suspect(file, layout.DType)
	layout.Faults = append(layout.Faults, faults...)
	return err
}

func guessWidth(file *storage.File, count int64) (dtype tensor.DType, note string, err error) {
	e, err := sampleFile(file)
	if err != nil {
		return 0, "", err
	}
	dtype, reason := e.only()
	for _, implied := range []tensor.DType{tensor.Uint8, tensor.Uint16, tensor.Uint32, tensor.Int64} {
		// A file cut to half its size implies half its width, so ample evidence of a wider one counts for more.
		width := int64(implied.Size())
		if file.Size()%width == 0 && file.Size()/width == count && (dtype.Size() <= implied.Size() || e.words < manyWords) {
			dtype, reason = implied, "the file's size over the number of tokens in its sidecar"
			break
		}
	}
	if dtype == 0 {
		return 0, "", unclearWidth{file.Name(), reason}
	}
	return dtype, fmt.Sprintf("dtype %s: %s; --dtype overrides it", dtype, reason), nil
}

// suspect returns a fault if the file's content contradicts dtype.
func suspect(file *storage.File, dtype tensor.DType) ([]dataset.Fault, error) {
	e, err := sampleFile(file)
	if better, reason := e.better(dtype); err == nil && better != 0 {
		return []dataset.Fault{{Code: "dtype_suspect", Message: fmt.Sprintf(
			"the tokens are read as %s, but %s is the width that fits (%s); try --dtype %[2]s", dtype, better, reason)}}, nil
	}
	return nil, err
}
