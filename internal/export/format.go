package export

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"laltweb/internal/tensor"
)

// formats are the writers. Every list of their names comes from here.
var formats = []*format{
	jsonlFormat,
	parquetFormat,
	arrowFormat,
	megatronFormat,
	headerlessFormat,
	llmcFormat,
	datatroveFormat,
	laltFormat,
	lalt16Format,
}

// Same stands for the input's own format.
const Same = "same"

// A format is a kind of file that samples are written as.
type format struct {
	// name is also what the format's reader calls it.
	name string
	// extension ends the name of the main file. A format that is a folder has none.
	extension string
	// namedBy are the extensions that choose the format for an output.
	namedBy []string
	// mediaType is empty for plain bytes.
	mediaType string
	holds     capacity
	// types are those that ids can be stored in, in order of preference. With none, ids keep their type.
	types []tensor.DType

	// prepare, unless it is nil, refuses what only this format cannot hold, and notes what it loses.
	prepare func(context.Context, *Plan) error
	// files returns those of one shard of the output, with the one that readers start from last.
	files func(*outputShard) []File
	// related, unless it is nil, reports whether a reader would take a file of that name for part of a shard.
	related func(shard shardName, name string) bool
}

// A capacity is how much of a sample a format holds. Each includes those before it.
type capacity int

const (
	holdsIDs     capacity = iota
	holdsMask             // whether each token is trained
	holdsLabels           // any label for each token
	holdsColumns          // all that a row has
)

// Names returns the formats that can be asked for. The first is the default where no file's name tells.
func Names() []string { return append(namesOf(func(*format) bool { return true }), Same) }

func namesOf(wanted func(*format) bool) (names []string) {
	for _, f := range formats {
		if wanted(f) {
			names = append(names, f.name)
		}
	}
	return names
}

// formatsHolding lists, for a message, the formats with at least this capacity.
func formatsHolding(least capacity) string {
	return alternatives(namesOf(func(f *format) bool { return f.holds >= least }))
}

func alternatives(words []string) string { return english.WordSeries(words, "or") }

// findFormat returns nil if no writer has the name.
func findFormat(name string) *format {
	if i := slices.IndexFunc(formats, func(f *format) bool { return f.name == name }); i >= 0 {
		return formats[i]
	}
	return nil
}
