package rows

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"laltweb/internal/dataset"
)

// An attention mask is taken to number examples if a value over 1 is in one of
// so many windows. Reading all of it would slow the opening of every plain mask.
const numberWindows, numberWindowSize = 4, 32 << 10

// findExamples divides packed rows by the first column of boundaries, and holds any others to their rows too.
func (x *indexer) findExamples(ctx context.Context) error {
	var lists []int
	for i, list := range x.Lists {
		if list.Role != roleAttention && conventions[list.Role] != nil {
			lists = append(lists, i)
		}
	}
	if attention := listWithRole(x.Layout, roleAttention); attention >= 0 && lists == nil {
		if numbered, err := x.numbersExamples(attention); err != nil || !numbered {
			return err
		}
		lists = append(lists, attention)
	}
	padded, err := x.readTraits()
	if err != nil {
		return err
	}
	for k, list := range lists {
		var examples dataset.ExamplesBuilder
		if err := x.readExamples(ctx, list, padded, &examples); err != nil {
			return err
		}
		if k == 0 && examples.Finish(x.Layout) {
			x.Assumed = append(x.Assumed, fmt.Sprintf("column %q divides each row into examples and padding", x.Lists[list].Name))
		}
	}
	return nil
}

// readTraits notes whether NeMo's mask is shifted. It returns the rows if their examples are padded.
func (x *indexer) readTraits() (padded *maskedRows, err error) {
	rows := x.newMaskedRows()
	if rows == nil {
		return nil, nil
	}
	h, err := rows.sampleTraits()
	if err != nil {
		return nil, err
	}
	note := "is shifted, as NeMo writes it: each entry governs the next token"
	if x.Mask.Shifted = h.shifts(); !x.Mask.Shifted {
		note = "is not shifted, as NeMo wrote it until August 2025: it is 1 from just after each header to the example's end"
	}
	if x.Assumed = append(x.Assumed, fmt.Sprintf("column %q %s", lossMaskName, note)); h.pads() {
		return rows, nil
	}
	return nil, nil
}

func isLossMask(list dataset.List) bool { return list.Role == roleMask && list.Name == lossMaskName }

func (x *indexer) numbersExamples(attention int) (bool, error) {
	total := x.Lists[attention].Lengths.Tokens()
	window := make([]int32, min(total, numberWindowSize))
	windows := min(numberWindows, (total+numberWindowSize-1)/numberWindowSize)
	for i := range windows {
		from := (total - int64(len(window))) * i / max(windows-1, 1)
		if err := readValues(window, x.values[attention], from); err != nil || slices.Max(window) > 1 {
			return true, err
		}
	}
	return false, nil
}

// readExamples adds each row's examples, as one list has them. A row that the list cannot describe is one example.
func (x *indexer) readExamples(ctx context.Context, number int, padded *maskedRows, builder *dataset.ExamplesBuilder) error {
	list := x.Lists[number]
	reader := x.newValueReader(number)
	var counted *countedPadding
	if list.Role == rolePositions {
		var err error
		if counted, err = x.findCountedPadding(number); err != nil {
			return err
		}
	}
	var bad badRows
	var examples []dataset.Span
	var from int64
	for row, lengths := range x.Index.Zip(list.Lengths) {
		tokens, problem := lengths[0], ""
		if examples = examples[:0]; tokens > 0 {
			examples, problem = conventions[list.Role](examples, reader.values(from, from+lengths[1]), tokens)
		}
		var err error
		switch {
		case problem != "":
		case list.Role == roleLengths:
			problem, err = x.checkRemainder(row, examples, tokens)
		case list.Role == roleStarts && padded != nil:
			err = padded.trimPadding(row, examples)
		case counted != nil:
			examples, err = counted.drop(row, examples)
		}
		if err := cmp.Or(reader.err, err, ctx.Err()); err != nil {
			return err
		}
		if problem != "" || tokens == 0 {
			examples = append(examples[:0], dataset.Span{End: tokens})
		}
		// The scan reports an attention mask's values, whether or not it was read here.
		if problem != "" && list.Role != roleAttention {
			bad.add(row, func() string { return problem })
		}
		builder.AddRow(tokens, examples)
		from += lengths[1]
	}
	x.report(bad, "bad_mask", list.Name)
	return nil
}

// checkRemainder says what is wrong if a row goes on after its examples, unless the attention mask calls the rest padding.
func (x *indexer) checkRemainder(row int64, examples []dataset.Span, tokens int64) (problem string, err error) {
	var end int64
	if len(examples) > 0 {
		end = examples[len(examples)-1].End
	}
	if end == tokens {
		return "", nil
	}
	if attention := listWithRole(x.Layout, roleAttention); attention >= 0 {
		var value [1]int64
		if start, length := x.Lists[attention].Lengths.Span(row); end < length {
			if err := readValues(value[:], x.values[attention], start+end); err != nil || value[0] == 0 {
				return "", err
			}
		}
	}
	return fmt.Sprintf("adds up to %d, but the row has %d tokens", end, tokens), nil
}
