package query

import (
	"context"
	"fmt"
	"strings"

	"laltweb/internal/catalog"
	"laltweb/internal/dataset"
)

var lengthFilter = filterKind{
	parameters: []Parameter{{"length", Single, "LO..HI", "Keep samples of this many tokens, ends included."}},
	parse: func(values Values) ([]condition, error) {
		text := strings.TrimSpace(values.first("length"))
		lengths, err := dataset.ParseRange(text)
		if lengths == dataset.AnyLength {
			return nil, err
		}
		return []condition{{label: "length=" + text, bound: true, names: func(ctx context.Context, e *catalog.Entry) (*dataset.Selection, error) {
			return samplesOfLength(ctx, e, lengths)
		}}}, nil
	},
}

func samplesOfLength(ctx context.Context, e *catalog.Entry, lengths dataset.Range) (*dataset.Selection, error) {
	return compute(ctx, e, fmt.Sprint("lengths ", lengths), func(ctx context.Context, d *dataset.Dataset, progress *dataset.Progress) (*dataset.Selection, error) {
		return d.Select(ctx, lengths, nil, progress)
	})
}
